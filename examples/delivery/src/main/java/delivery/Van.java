package delivery;

/** A van, which may be filled right up to its limits of weight and volume. */
public final class Van {
    private final int maxKilograms;
    private final int maxLitres;
    private int loadedKilograms;
    private int loadedLitres;

    public Van(int maxKilograms, int maxLitres) {
        this.maxKilograms = maxKilograms;
        this.maxLitres = maxLitres;
    }

    /** Loads the parcel if it fits, and tells whether it did. */
    public boolean load(Parcel parcel) {
        if (!canCarry(parcel) || !hasRoomFor(parcel)) {
            return false;
        }
        loadedKilograms += parcel.getKilograms();
        loadedLitres += parcel.getLitres();
        return true;
    }

    private boolean canCarry(Parcel parcel) {
        int load = loadedKilograms + parcel.getKilograms();
        return load < maxKilograms;
    }

    private boolean hasRoomFor(Parcel parcel) {
        int load = loadedLitres + parcel.getLitres();
        return load <= maxLitres;
    }
}
