package playlist;

/** A piece of music. */
public final class Track {
    private final String title;
    private final int seconds;

    public Track(String title, int seconds) {
        this.title = title;
        this.seconds = seconds;
    }

    public String getTitle() {
        return title;
    }

    public int getSeconds() {
        return seconds;
    }
}
