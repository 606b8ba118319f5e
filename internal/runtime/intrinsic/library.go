package intrinsic

// These are the rows for the parts of the class library that work on many bytes at a time.

func (t *table) strings() {
	for _, name := range []string{"java/lang/StringLatin1", "java/lang/StringUTF16"} {
		t.class = name
		t.optimized("equals", "([B[B)Z", ArrayEquals)
		t.optimized("compareTo", "([B[B)I", CompareStrings)
		t.optimized("hashCode", "([B)I", HashString)
		t.optimized("indexOfChar", "([BIII)I", IndexOfChar)
		t.optimized("indexOf", "([B[B)I", FindString)
		t.optimized("indexOf", "([BI[BII)I", FindString)
	}

	t.class = "java/lang/StringLatin1"
	t.optimized("compareToUTF16", "([B[B)I", CompareStrings)
	t.optimized("inflate", "([BI[CII)V", Inflate)
	t.optimized("inflate", "([BI[BII)V", Inflate)

	t.class = "java/lang/StringUTF16"
	t.optimized("compareToLatin1", "([B[B)I", CompareStrings)
	t.optimized("indexOfLatin1", "([B[B)I", FindString)
	t.optimized("indexOfLatin1", "([BI[BII)I", FindString)
	t.optimized("getChar", "([BI)C", GetChar)
	t.optimized("putChar", "([BII)V", PutChar)
	t.optimized("compress", "([CI[BII)I", Compress)
	t.optimized("compress", "([BI[BII)I", Compress)
	t.optimized("toBytes", "([CII)[B", CharsToBytes)
	t.optimized("getChars", "([BII[CI)V", BytesToChars)

	t.class = "java/lang/StringCoding"
	t.optimized("hasNegatives", "([BII)Z", HasNegatives)
	t.optimized("countPositives", "([BII)I", CountPositives)
	t.optimized("implEncodeISOArray", "([BI[BII)I", Encode)
	t.optimized("implEncodeAsciiArray", "([CI[BII)I", Encode)

	t.class = "java/lang/String"
	t.optimized("decodeASCII", "([BI[CII)I", DecodeASCII)
	t.optimized("decodeUTF8_UTF16", "([BII[BIZ)I", DecodeUTF8)
	t.optimized("encodeUTF8", "(B[BZ)[B", Latin1ToUTF8)
	t.optimized("encodeUTF8_UTF16", "([BZ)[B", UTF16ToUTF8)

	for _, of := range []struct{ class, number, writes string }{
		{"java/lang/Integer", "I", "getChars"}, {"jdk/internal/util/DecimalDigits", "I", "uncheckedGetCharsLatin1"},
		{"java/lang/Long", "J", "getChars"}, {"jdk/internal/util/DecimalDigits", "J", "uncheckedGetCharsLatin1"},
	} {
		t.class = of.class
		t.optimized("stringSize", "("+of.number+")I", DecimalSize)
		t.optimized(of.writes, "("+of.number+"I[B)I", WriteDecimal)
	}

	t.class = "sun/nio/cs/ISO_8859_1$Encoder"
	t.optimized("implEncodeISOArray", "([CI[BII)I", Encode)
}

func (t *table) codes() {
	t.class = "java/util/Base64$Encoder"
	t.optimized("encodeBlock", "([BII[BIZ)V", EncodeBase64)

	t.class = "java/util/Base64$Decoder"
	t.optimized("decodeBlock", "([BII[BIZZ)I", DecodeBase64)

	t.class = "java/util/zip/CRC32"
	t.optimized("update", "(II)I", CRC32OfByte)
	t.optimized("updateBytes0", "(I[BII)I", CRC32)
	t.optimized("updateByteBuffer0", "(IJII)I", CRC32)

	t.class = "java/util/zip/CRC32C"
	t.optimized("updateBytes", "(I[BII)I", CRC32C)
	t.optimized("updateDirectByteBuffer", "(IJII)I", CRC32C)

	t.class = "java/util/zip/Adler32"
	t.optimized("update", "(II)I", Adler32OfByte)
	t.optimized("updateBytes", "(I[BII)I", Adler32)
	t.optimized("updateByteBuffer", "(IJII)I", Adler32)
}

func (t *table) cryptography() {
	const ciphers, transform = "com/sun/crypto/provider/", "([BII[BI)I"
	t.class = ciphers + "AESCrypt"
	t.optimized("implEncryptBlock", "([BI[BI)V", EncryptBlock)
	t.optimized("implDecryptBlock", "([BI[BI)V", DecryptBlock)

	t.class = ciphers + "ElectronicCodeBook"
	t.optimized("implECBEncrypt", transform, EncryptECB)
	t.optimized("implECBDecrypt", transform, DecryptECB)

	t.class = ciphers + "CipherBlockChaining"
	t.optimized("implEncrypt", transform, EncryptCBC)
	t.optimized("implDecrypt", transform, DecryptCBC)

	t.class = ciphers + "CounterMode"
	t.optimized("implCrypt", transform, CryptCTR)

	t.class = ciphers + "GHASH"
	t.optimized("processBlock", "([BI[J[J)V", GHASH)
	t.optimized("processBlocks", "([BII[J[J)V", GHASH)

	t.class = ciphers + "ChaCha20Cipher"
	t.optimized("chaCha20Transform", "([BII[BI)V", ChaCha20)

	const digests = "sun/security/provider/"
	for _, name := range []string{"MD5", "SHA", "SHA2", "SHA5"} {
		t.class = digests + name
		t.optimized("implCompress0", "([BI)V", DigestBlock)
	}

	t.class = digests + "DigestBase"
	t.optimized("implCompressMultiBlock0", "([BII)I", DigestBlocks)

	t.class = digests + "SHA3"
	t.optimized("implCompress0", "([BI)V", KeccakAbsorb)
	t.optimized("keccak", "()V", KeccakPermute)
}

func (t *table) bigNumbers() {
	t.class = "java/math/BigInteger"
	t.optimized("implMultiplyToLen", "([II[II[I)[I", MultiplyInts)
	t.optimized("implSquareToLen", "([II[II)[I", SquareInts)
	t.optimized("implMontgomeryMultiply", "([I[I[IIJ[I)[I", Montgomery)
	t.optimized("implMontgomerySquare", "([I[IIJ[I)[I", Montgomery)
	t.optimized("implMulAdd", "([I[IIII)I", MultiplyAdd)
	t.optimized("shiftLeftImplWorker", "([I[IIII)V", ShiftIntsLeft)
	t.optimized("shiftRightImplWorker", "([I[IIII)V", ShiftIntsRight)

	t.class = "java/math/MutableBigInteger"
	t.optimized("mulsub", "([I[IIII)I", MultiplySubtract)
}
