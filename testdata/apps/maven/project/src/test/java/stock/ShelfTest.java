package stock;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;

import org.junit.Test;

public class ShelfTest {
    private final Shelf shelf = new Shelf();

    @Test
    public void adds() {
        shelf.change("nails", 2);
        assertEquals(5, shelf.change("nails", 3));
    }

    @Test(timeout = 60_000)
    public void refusesDebt() {
        assertThrows(IllegalStateException.class, () -> shelf.change("screws", -1));
    }

    @Test
    public void namesItsVM() {
        System.out.println("a test runs on " + System.getProperty("java.vm.name") + " " + System.getProperty("java.vm.info"));
    }
}
