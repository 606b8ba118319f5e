// Ciphers, digests, checksums, Base64, big numbers and sorts through their public classes, often enough to be
// optimized in the midst of a stream. So what one tier has begun, another must go on with.
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.Base64;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.ChaCha20ParameterSpec;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

public class Main {
    static final Random RANDOM = new Random(1);
    static final byte[] TEXT = bytes(12_000);

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    interface Piece {
        void take(int from, int length) throws Exception;
    }

    static void inPieces(int total, Piece piece) throws Exception {
        for (int from = 0; from < total; ) {
            int length = Math.min(RANDOM.nextInt(1 << RANDOM.nextInt(11)), total - from);
            piece.take(from, length);
            from += length;
        }
    }

    static byte[] transform(Cipher cipher, byte[] input) throws Exception {
        ByteBuffer output = ByteBuffer.allocate(input.length + 32);
        inPieces(input.length, (from, length) -> cipher.update(ByteBuffer.wrap(input, from, length), output));
        output.put(cipher.doFinal());
        return Arrays.copyOf(output.array(), output.position());
    }

    static void cipher(String name, int keyLength, AlgorithmParameterSpec parameters) throws Exception {
        SecretKeySpec key = new SecretKeySpec(bytes(keyLength), name.split("/")[0]);
        Cipher sealing = Cipher.getInstance(name), opening = Cipher.getInstance(name);
        sealing.init(Cipher.ENCRYPT_MODE, key, parameters);
        opening.init(Cipher.DECRYPT_MODE, key, parameters);
        byte[] sealed = transform(sealing, TEXT);
        System.out.println(name + " " + Arrays.hashCode(sealed) + " " + Arrays.equals(transform(opening, sealed), TEXT));
    }

    static void ciphers() throws Exception {
        cipher("AES/ECB/PKCS5Padding", 24, null);
        cipher("AES/CBC/PKCS5Padding", 16, new IvParameterSpec(bytes(16)));
        byte[] nearCarry = ByteBuffer.allocate(16).putLong(7).putLong(-600).array();
        cipher("AES/CTR/NoPadding", 32, new IvParameterSpec(nearCarry));
        cipher("AES/GCM/NoPadding", 16, new GCMParameterSpec(128, bytes(12)));
        cipher("DES/CTR/NoPadding", 8, new IvParameterSpec(bytes(8)));
        cipher("ChaCha20", 32, new ChaCha20ParameterSpec(bytes(12), -100));
    }

    static void digests() throws Exception {
        for (String name : new String[] {"MD5", "SHA-1", "SHA-256", "SHA-384", "SHA3-256"}) {
            MessageDigest digest = MessageDigest.getInstance(name);
            inPieces(TEXT.length, (from, length) -> digest.update(TEXT, from, length));
            System.out.println(name + " " + Base64.getUrlEncoder().encodeToString(digest.digest()));
        }
        ByteBuffer direct = ByteBuffer.allocateDirect(TEXT.length).put(TEXT);
        for (Checksum sum : new Checksum[] {new CRC32(), new CRC32C(), new Adler32()}) {
            inPieces(TEXT.length, (from, length) -> {
                sum.update(TEXT, from, length);
                sum.update(direct.slice(from, length));
                sum.update(length);
            });
            System.out.println(sum.getClass().getSimpleName() + " " + sum.getValue());
        }
        byte[] mail = Base64.getMimeEncoder().encode(TEXT);
        System.out.println(Arrays.hashCode(mail) + " " + Arrays.equals(Base64.getMimeDecoder().decode(mail), TEXT));
    }

    static void numbers() {
        for (int bits : new int[] {64, 200, 521, 1024}) {
            BigInteger modulus = new BigInteger(bits, RANDOM).setBit(0);
            BigInteger power = new BigInteger(bits, RANDOM).modPow(new BigInteger(100, RANDOM), modulus);
            BigInteger large = power.pow(7).shiftLeft(45).add(modulus);
            System.out.println(large.divide(modulus).shiftRight(13).mod(BigInteger.valueOf(1_000_000_007)));
        }
        int[] ints = RANDOM.ints(3000, -900, 900).toArray();
        double[] doubles = Arrays.stream(ints).mapToDouble(i -> i % 50 == 0 ? -0.0 / (i % 100) : i / 7.0).toArray();
        Arrays.sort(ints);
        Arrays.sort(doubles);
        System.out.println(Arrays.hashCode(ints) + " " + Arrays.hashCode(doubles));
    }

    public static void main(String[] args) throws Exception {
        ciphers();
        digests();
        numbers();
    }
}
