package delivery;

import junit.framework.TestCase;

public class VanTest extends TestCase {
    private final Van van = new Van(800, 3000);

    public void testTakesAParcelAtTheWeightLimit() {
        assertTrue(van.load(new Parcel(800, 10)));
    }

    public void testTakesAParcelAtTheVolumeLimit() {
        assertTrue(van.load(new Parcel(10, 3000)));
    }

    public void testRefusesAHeavyParcel() {
        assertFalse(van.load(new Parcel(801, 10)));
    }

    public void testRefusesABulkyParcel() {
        assertFalse(van.load(new Parcel(10, 3001)));
    }

    public void testWeightsAddUp() {
        assertTrue(van.load(new Parcel(500, 10)));
        assertFalse(van.load(new Parcel(301, 10)));
        assertTrue(van.load(new Parcel(300, 10)));
        assertFalse(van.load(new Parcel(1, 10)));
    }

    public void testVolumesAddUp() {
        assertTrue(van.load(new Parcel(10, 2000)));
        assertFalse(van.load(new Parcel(10, 1001)));
        assertTrue(van.load(new Parcel(10, 1000)));
    }
}
