package playlist;

import static org.junit.Assert.assertEquals;

import org.junit.Before;
import org.junit.Test;

public class PlaylistTest {
    private final Track prelude = new Track("Prelude", 95);
    private final Track fugue = new Track("Fugue", 210);
    private final Playlist playlist = new Playlist();

    @Before
    public void fill() {
        playlist.add(prelude);
        playlist.add(fugue);
    }

    @Test
    public void addingLengthensIt() {
        assertEquals(2, playlist.size());
        assertEquals(305, playlist.getTotalSeconds());
    }

    @Test
    public void removingShortensIt() {
        playlist.remove(prelude);
        assertEquals(1, playlist.size());
        assertEquals(210, playlist.getTotalSeconds());
    }

    @Test
    public void removingAnAbsentTrackChangesNothing() {
        playlist.remove(new Track("Gigue", 140));
        assertEquals(2, playlist.size());
        assertEquals(305, playlist.getTotalSeconds());
    }
}
