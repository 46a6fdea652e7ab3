//! Generates the gRPC types with protox, so that nobody has to install `protoc`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=graft");
    let descriptors = protox::compile(
        [
            "graft/coordinator/v1/coordinator.proto",
            "graft/index/v1/index.proto",
        ],
        ["."],
    )?;
    Ok(tonic_prost_build::configure().compile_fds(descriptors)?)
}
