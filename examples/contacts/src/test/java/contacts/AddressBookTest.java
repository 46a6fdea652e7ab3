package contacts;

import static java.util.Arrays.asList;
import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class AddressBookTest {
    private final AddressBook book = new AddressBook();

    @Test
    public void phoneNumbersSkipContactsWithoutOne() {
        book.add(new Contact("Ada", null, "ada@example.org"));
        book.add(new Contact("Ben", " 555-0102 ", null));
        assertEquals(asList("555-0102"), book.phoneNumbers());
    }

    @Test
    public void mailingListIsTrimmed() {
        book.add(new Contact("Ada", null, " ada@example.org"));
        book.add(new Contact("Cem", "555-0103", "cem@example.org "));
        assertEquals(asList("ada@example.org", "cem@example.org"), book.mailingList());
    }

    @Test
    public void mailingListSkipsContactsWithoutAnAddress() {
        book.add(new Contact("Ada", null, "ada@example.org"));
        book.add(new Contact("Ben", "555-0102", null));
        book.add(new Contact("Cem", "555-0103", "cem@example.org"));
        assertEquals(asList("ada@example.org", "cem@example.org"), book.mailingList());
    }
}
