package contacts;

import java.util.ArrayList;
import java.util.List;

/** Contacts, in the order in which they were added. */
public final class AddressBook {
    private final List<Contact> contacts = new ArrayList<>();

    public void add(Contact contact) {
        contacts.add(contact);
    }

    /** Every known phone number. */
    public List<String> phoneNumbers() {
        List<String> numbers = new ArrayList<>();
        for (Contact contact : contacts) {
            String phone = contact.getPhone();
            if (phone != null) {
                numbers.add(phone.trim());
            }
        }
        return numbers;
    }

    /** Every known email address. */
    public List<String> mailingList() {
        List<String> addresses = new ArrayList<>();
        for (Contact contact : contacts) {
            String email = contact.getEmail();
            addresses.add(email.trim());
        }
        return addresses;
    }
}
