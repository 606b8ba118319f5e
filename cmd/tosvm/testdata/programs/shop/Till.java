package shop;

public class Till {
    static class NoMain {}

    public static void main(String[] args) {
        System.out.println("till " + Till.class.getModule().getName() + " " + String.join("|", args));
    }
}
