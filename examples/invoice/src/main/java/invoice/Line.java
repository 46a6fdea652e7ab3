package invoice;

/** One line of an invoice. */
public final class Line {
    private final String product;
    private final int quantity;
    private final long unitCents;
    private final int taxPercent;

    public Line(String product, int quantity, long unitCents, int taxPercent) {
        this.product = product;
        this.quantity = quantity;
        this.unitCents = unitCents;
        this.taxPercent = taxPercent;
    }

    public String getProduct() {
        return product;
    }

    public int getQuantity() {
        return quantity;
    }

    public long getUnitCents() {
        return unitCents;
    }

    public int getTaxPercent() {
        return taxPercent;
    }
}
