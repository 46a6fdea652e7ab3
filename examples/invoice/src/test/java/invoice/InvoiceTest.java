package invoice;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class InvoiceTest {
    private final Invoice invoice = new Invoice();

    @BeforeEach
    void buy() {
        invoice.add(new Line("lamp", 2, 2500, 20));
        invoice.add(new Line("book", 1, 1200, 0));
        invoice.add(new Line("tea", 3, 333, 7));
        invoice.add(new Line("lamp", 1, 2000, 20));
    }

    @Test
    void subtotalLeavesOutTax() {
        assertEquals(9199, invoice.subtotal());
    }

    @Test
    void totalIncludesTax() {
        assertEquals(10669, invoice.total());
    }

    @Test
    void refundIncludesTax() {
        assertEquals(1069, invoice.refundFor("tea"));
    }

    @Test
    void refundCoversEveryLineOfTheProduct() {
        assertEquals(8400, invoice.refundFor("lamp"));
    }

    @Test
    void refundOfAnUntaxedProductIsItsPrice() {
        assertEquals(1200, invoice.refundFor("book"));
    }

    @Test
    void nothingIsRefundedForWhatWasNotBought() {
        assertEquals(0, invoice.refundFor("sofa"));
    }
}
