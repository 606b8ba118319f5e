package objectgen

// grammar has the rules of each symbol, which are equally likely, as are the alternatives between a rule's bars.
// A symbol's first rule must end the recursion. # stands for a number that makes a name unique.
var grammar = map[string][]string{
	"method": {`
int i0 = p, i1 = p >> 2, i2 = 3;
A a0 = new A(p), a1 = new A(2, a0), a2 = «third», a3 = new A(0);
Integer b0 = p, b1 = 1; Long w0 = 5L, w1 = w0; Double d0 = 1.0, d1 = d0; Character c0 = 120; Object o = null;
int[] r0 = new int[3], r1 = {1, 2, p}; A[] v = {a0, a3}; P q = new P(1, a1, null); IntUnaryOperator f = y -> y + 1;
List<A> list = new ArrayList<>(); StringBuffer text = new StringBuffer();
do {
«statements»
«statements»
«statements»
} while (false);
«last»
return «int» + «int»;
`},
	"third": {"a0 ¦ new B(p) ¦ kept"},
	"last": {
		"",
		"see(a0); ¦ see(a0 == a1);",
		"if (rare > 2) { see(a0); see(a1); see(a2); see(a3); see(v[0]); see(q.a()); see(r1[1] + w0); see(b0 == b1); }",
	},
	"a":    {"a0 ¦ a1 ¦ a2 ¦ a3"},
	"i":    {"i0 ¦ i1 ¦ i2"},
	"b":    {"b0 ¦ b1"},
	"r":    {"r0 ¦ r1"},
	"atom": {"i0 ¦ i1 ¦ i2 ¦ p ¦ p ¦ 0 ¦ 1 ¦ 2 ¦ 127 ¦ 128 ¦ 300"},
	"int": {
		"«atom» ¦ «atom» ¦ «a».x",
		"«a».x ¦ «a».value() ¦ +«a».small ¦ (int) «a».wide ¦ (int) «a».real",
		"(int) «b» ¦ (int) (long) w0 ¦ «r»[«i» & 1] ¦ «r»[2] ¦ r0.length ¦ q.n() ¦ q.a().x",
		"(«int» + «int») ¦ («int» - «int») ¦ («int» * «atom») ¦ («int» ^ «atom») ¦ («int» & «atom»)",
		"(«test» ? «int» : «int») ¦ f.applyAsInt(«int») ¦ «a».add(«atom») ¦ mayThrow(«int», «a»)",
	},
	"phase": {"1 ¦ 2 ¦ 3 ¦ 4"},
	"test": {
		"rare == «phase» ¦ rare == «phase» ¦ rare != «phase» ¦ (p & 1) == 0 ¦ (p & 6) != 0 ¦ (p & 63) == 0",
		"rare == «phase»",
		"«a» == «a» ¦ «a» != «a».next ¦ «a» == kept ¦ «a» != null ¦ «a» instanceof B ¦ o instanceof C ¦ o == a1",
		"b0 == b1 ¦ b0.equals(b1) ¦ «b» == o ¦ «b» == a0.box ¦ «b» == Integer.valueOf(«atom») ¦ r0 == r1",
		"w0 == w1 ¦ w1 == Long.valueOf(«atom») ¦ d0 == d1 ¦ c0 == Character.valueOf((char) «atom») ¦ any == «b»",
		"«int» < «int» ¦ «int» == «int» ¦ «int» != «atom» ¦ («test» && «test») ¦ («test» || «test»)",
	},
	"object": {
		"«a» ¦ new A(«atom»)",
		"new A(«int») ¦ new A(«int», «object») ¦ new A(«atom», «a»)",
		"new B(«int») ¦ new C(«object») ¦ «a».with(«int») ¦ «a».clone()",
		"(«test» ? «object» : «object») ¦ Objects.requireNonNullElse(«a».next, «object»)",
		"kept ¦ q.a() ¦ v[0] ¦ v[1] ¦ map(«a», u -> new A(u.x, u))",
	},
	"statements": {"«statement»", "«statement» «statement»", "«statement» «statement» «statements»"},
	"statement": {
		"«a» = «object»; ¦ «i» = «int»; ¦ «a».x += «int»; ¦ «b» = «int»;",
		"«a» = «object»;",
		"«a».x = «int»; ¦ «a».next = «object»; ¦ «a».next = null; ¦ «a».box = «b»; ¦ «a».small = (byte) («int»);",
		"«a».wide += «int» * 100000L; ¦ «a».real = «int» * 0.5; ¦ «i» = «int»; ¦ o = «object»; ¦ o = «b»; ¦ o = w0;",
		"«b» = «int»; ¦ b1 = b0; ¦ b0++; ¦ «b» = «test» ? «b» : Integer.valueOf(«int»); ¦ w0 += «int»; ¦ «boxes»",
		"«arrays»",
		"«holders» ¦ «library»",
		"if («test») «escape»",
		"see(«int»); ¦ see(«test»); ¦ kept.x++; ¦ numbers[0]++; ¦ see(any == o); ¦ see(Thread.holdsLock(«a»));",
		"if («test») «exit»",
		"if («test») { «statements» } ¦ if («test») { «statements» } else { «statements» }",
		"if («test») { «statement» } else { «statement» }",
		"for (int j# = 0; j# < «bound»; j#++) { «i» += j#; «statements» }",
		"«guarded»",
	},
	"bound": {"2 ¦ (p & 3) ¦ (p & 7)"},
	"boxes": {"w1 = «test» ? w0 : Long.valueOf(«atom»); ¦ d0 += «int» * 0.25; ¦ d1 = d0; ¦ c0 = (char) («int»);"},
	"arrays": {
		"«r»[«i» & 1] += «int»; ¦ «r»[2] = «int»; ¦ r0 = new int[] {«int», «atom», 3}; ¦ r0 = new int[3]; ¦ r1 = r0;",
		"r1 = r0.clone(); ¦ r1 = Arrays.copyOf(r0, 4); ¦ System.arraycopy(r0, 0, r1, 1, 2);",
		"v = new A[] {«object», «object»}; ¦ v[0] = «object»; ¦ v[1] = «a»; ¦ see(Arrays.equals(r0, r1));",
	},
	"holders": {
		"q = new P(«int», «object», o); ¦ q = new P(mayThrow(triangle(«int»), «a»), «a», o);",
		"A c# = «object»; int k# = «int»; f = y -> c#.x += y + k#; ¦ int k# = «int»; f = y -> y * k#;",
		"A c# = «a»; «i» = map(«int», y -> c#.value() + y);",
	},
	"library": {
		"list.add(«object»); ¦ list = new ArrayList<>(); ¦ for (A e# : list) «i» += e#.x++;",
		"«a» = Optional.ofNullable(«a».next).filter(u -> u.x > 2).map(u -> u.with(2)).orElse(«object»);",
		"for (A e# : List.of(«a», «object»)) { if («test») other = e#; i0 += e#.value(); }",
		"text.append(«int»); ¦ text = new StringBuffer().append(«b»); ¦ see(text.toString().equals(\"\" + «atom»));",
		"«i» = Arrays.stream(r0).map(y -> y + p).filter(y -> y > 1).sum(); ¦ see(Objects.hash(b0, «atom», w0));",
		"see((long) recur(«a», d0, «atom», w0, 1.5f, «b», p * 0.5, «int», «a», 7L));",
	},
	"escape": {
		"kept = «a»; ¦ other = «object»; ¦ kept.next = «a»; ¦ see(«a»); ¦ mayKeep(«a», p);",
		"any = o; ¦ any = «b»; ¦ any = w1; ¦ any = q; ¦ any = v; ¦ any = f; ¦ numbers = r0;",
	},
	"exit": {
		"break; ¦ continue; ¦ return «int»; ¦ throw new Carrier(«a»);",
		"«a».next.next.x++; ¦ r0[«i» % 5]++; ¦ i0 /= «i» & 3; ¦ i1 += ((B) a2).x;",
	},
	"guarded": {
		"synchronized («a») { «statements» } ¦ synchronized (a0) { i0++; } synchronized («a») { «statement» }",
		"try { «statements» } catch (Carrier e#) { «a» = e#.load; } ¦ try { «statements» } finally { «statement» }",
		"try { «statements» } catch (NullPointerException | ArrayIndexOutOfBoundsException e#) { «statement» }",
		"switch («int» & 3) { case 0: { «statement» } case 1: { «statement» } break; default: { «statement» } }",
	},
}
