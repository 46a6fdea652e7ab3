package invoice;

import java.util.ArrayList;
import java.util.List;

/** What a customer bought. All amounts are in cents. */
public final class Invoice {
    private final List<Line> lines = new ArrayList<>();

    public void add(Line line) {
        lines.add(line);
    }

    /** The amount before tax. */
    public long subtotal() {
        long subtotal = 0;
        for (Line line : lines) {
            subtotal += netPrice(line);
        }
        return subtotal;
    }

    /** The amount that the customer pays. */
    public long total() {
        long total = 0;
        for (Line line : lines) {
            total += grossPrice(line);
        }
        return total;
    }

    /** What the customer gets back for returning a product: all that they paid for it. */
    public long refundFor(String product) {
        long refund = 0;
        for (Line line : lines) {
            if (line.getProduct().equals(product)) {
                refund += netPrice(line);
            }
        }
        return refund;
    }

    private static long netPrice(Line line) {
        return line.getUnitCents() * line.getQuantity();
    }

    private static long grossPrice(Line line) {
        return Math.round(netPrice(line) * (100 + line.getTaxPercent()) / 100.0);
    }
}
