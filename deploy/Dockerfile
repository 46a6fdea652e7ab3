# From the repository's root: docker build -f deploy/Dockerfile -t graft .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /opt/graft

# A dataset that needs another JDK or more tools gets an image of its own, FROM this one.
FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git maven openjdk-17-jdk-headless tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home graft
COPY --from=build /opt/graft/bin/graft /usr/local/bin/
USER 1000
ENTRYPOINT ["tini", "--", "graft"]
