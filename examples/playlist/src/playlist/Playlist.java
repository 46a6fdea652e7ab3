package playlist;

import java.util.ArrayList;
import java.util.List;

/** Tracks in playing order. */
public final class Playlist {
    private final List<Track> tracks = new ArrayList<>();
    private int totalSeconds;

    public void add(Track track) {
        tracks.add(track);
        updateDuration();
    }

    public void remove(Track track) {
        tracks.remove(track);
    }

    public int size() {
        return tracks.size();
    }

    public int getTotalSeconds() {
        return totalSeconds;
    }

    private void updateDuration() {
        totalSeconds = 0;
        for (Track track : tracks) {
            totalSeconds += track.getSeconds();
        }
    }
}
