package delivery;

/** Something to deliver. */
public final class Parcel {
    private final int kilograms;
    private final int litres;

    public Parcel(int kilograms, int litres) {
        this.kilograms = kilograms;
        this.litres = litres;
    }

    public int getKilograms() {
        return kilograms;
    }

    public int getLitres() {
        return litres;
    }
}
