// Derived from fdlibm 5.3:
//
// Copyright (C) 1993 by Sun Microsystems, Inc. All rights reserved.
//
// Developed at SunSoft, a Sun Microsystems, Inc. business.
// Permission to use, copy, modify, and distribute this
// software is freely granted, provided that this notice
// is preserved.
//
// Copyright (C) 2004 by Sun Microsystems, Inc. All rights reserved.
//
// Permission to use, copy, modify, and distribute this
// software is freely granted, provided that this notice
// is preserved.

package routines

import "math"

// These are package strictmath's exponentials and logarithms for their common arguments, rounding for rounding.
// Where a branch would be hard to predict, both ways are computed. Only a product that is exact is fused.

// uncommon is the result for any other argument.
func uncommon() *term { return number(math.NaN()) }

// onlyIf gives a result where a mask holds.
func onlyIf(mask, result *term) *term { return mask.branch(result, uncommon()) }

// upper returns the least double whose upper half is given. Fdlibm states its thresholds so.
func upper(half uint32) *term { return bitsOf(uint64(half) << 32) }

func (t *term) plus(n float64) *term  { return t.add(number(n)) }
func (t *term) times(n float64) *term { return t.mul(number(n)) }
func (t *term) below(n float64) *term { return t.less(number(n)) }
func (t *term) is(n float64) *term    { return t.equals(number(n)) }

// head clears the lower half, so that products of heads are exact.
func (t *term) head() *term { return t.and(upper(math.MaxUint32)) }

// binade is the power of two at or below the magnitude.
func (t *term) binade() *term { return t.and(upper(0x7ff00000)) }

// asInteger has a small whole number in its lowest bits.
func (t *term) asInteger() *term { return t.plus(integerBase) }

// scaled multiplies by 2^k, where the result is known to be normal.
func (t *term) scaled(k *term) *term { return t.addBits(k.asInteger().shiftLeft(52)) }

// horner evaluates c[0] + t*(c[1] + t*(...)), and series t times that.
func (t *term) horner(c ...float64) *term {
	if len(c) == 1 {
		return number(c[0])
	}
	return t.series(c[1:]...).plus(c[0])
}

func (t *term) series(c ...float64) *term { return t.mul(t.horner(c...)) }

const (
	ln2Hi, ln2Lo = 6.93147180369123816490e-01, 1.90821492927058770002e-10
	// pastHalfLn2 is the upper half from which an exponential's argument is reduced.
	pastHalfLn2 = 0x3fd62e43
	// integerBase leaves no bits for a fraction in a sum with it.
	integerBase = 0x1.8p52
	almostHalf  = 0.499999
)

func expKernel(r *term) *term {
	return r.sub(r.mul(r).series(1.66666666666666019037e-01, -2.77777777770155933842e-03, 6.61375632143793436117e-05,
		-1.65339022054652515390e-06, 4.13813679705723846039e-08))
}

// withExp goes on from an e^x that is normal. It finds the multiple of ln 2 sooner than fdlibm does,
// which may only round another way where the rest is about a half.
func withExp(x *term, then func(*term) *term) *term {
	integer := number(integerBase).subProduct(x, number(-math.Log2E))
	k := integer.plus(-integerBase)
	hi, lo := x.subProduct(k, number(ln2Hi)), k.times(ln2Lo)
	r := hi.sub(lo)
	c := expKernel(r)
	power := number(1).sub(lo.sub(r.mul(c).div(number(2).sub(c))).sub(hi)).addBits(integer.shiftLeft(52))
	return onlyIf(r.abs().below(almostHalf*math.Ln2), then(power))
}

func itself(t *term) *term { return t }

func exp(x, _ *term) *term {
	size := x.abs()
	extreme := size.below(1).branch(x.plus(1), onlyIf(x.below(-746), number(0)))
	return size.below(708).and(size.atLeast(number(0x1p-28))).branch(withExp(x, itself), extreme)
}

// withExpm1 goes on from e^x - 1.
func withExpm1(x *term, then func(*term) *term) *term {
	kernel := func(x *term) (e, halfSquare *term) {
		half := x.times(0.5)
		halfSquare = x.mul(half)
		r := halfSquare.horner(1, -3.33333333333331316428e-02, 1.58730158725481460165e-03, -7.93650757867487942473e-05,
			4.00821782732936239552e-06, -2.01099218183624371326e-07)
		t := number(3).sub(r.mul(half))
		return halfSquare.mul(r.sub(t).div(number(6).sub(x.mul(t)))), halfSquare
	}
	e, halfSquare := kernel(x)
	small := then(x.sub(x.mul(e).sub(halfSquare)))

	one := number(1)
	k := x.times(math.Log2E).add(x.sign().or(number(0.5))).truncated()
	hi, lo := x.sub(k.times(ln2Hi)), k.times(ln2Lo)
	r := hi.sub(lo)
	lost := hi.sub(r).sub(lo)
	e, halfSquare = kernel(r)
	e = r.mul(e.sub(lost)).sub(lost).sub(halfSquare)
	excess, shortfall := e.sub(r), r.sub(e)
	inverse := one.subBits(k.asInteger().shiftLeft(52))
	negative := k.is(-1).pick(shortfall.times(0.5).plus(-0.5), one.sub(excess).scaled(k).plus(-1))
	doubled := r.below(-0.25).pick(e.sub(r.plus(0.5)).times(-2), shortfall.times(2).plus(1))
	positive := k.below(20).branch(
		then(k.is(1).pick(doubled, one.sub(inverse).sub(excess).scaled(k))),
		then(r.sub(e.add(inverse)).plus(1).scaled(k)))
	size := x.abs()
	large := onlyIf(size.below(38.5), x.below(0).branch(then(negative), positive))
	return size.less(upper(pastHalfLn2)).branch(small, large)
}

func expm1(x, _ *term) *term { return withExpm1(x, itself) }

func sinh(x, _ *term) *term {
	size := x.abs()
	return size.atLeast(number(0x1p-28)).branch(withExpm1(size, func(t *term) *term {
		small := size.below(1)
		ratio := small.pick(t.mul(t), t).div(t.plus(1))
		return onlyIf(size.below(22), small.pick(t.times(2).sub(ratio), t.add(ratio)).mul(x.sign().or(number(0.5))))
	}), x)
}

func cosh(x, _ *term) *term {
	size := x.abs()
	return size.less(upper(pastHalfLn2)).branch(
		withExpm1(size, func(t *term) *term { return t.mul(t).div(t.plus(1).times(2)).plus(1) }),
		onlyIf(size.below(22), withExp(size, func(e *term) *term { return e.times(0.5).add(number(0.5).div(e)) })))
}

func tanh(x, _ *term) *term {
	size := x.abs()
	small := withExpm1(size.times(-2), func(t *term) *term { return t.div(t.plus(2)).abs().or(x.sign()) })
	large := withExpm1(size.times(2), func(t *term) *term {
		return number(1).sub(number(2).div(t.plus(2))).or(x.sign())
	})
	return size.below(1).branch(small, size.atLeast(number(22)).branch(x.sign().or(number(1)), large))
}

// isNormal is false for negative numbers too.
func (t *term) isNormal() *term { return t.atLeast(number(0x1p-1022)).and(t.below(math.Inf(1))) }

// split writes a positive, normal number as m * 2^k. The upper half of m's fraction is below a limit, or m is below 1.
func (t *term) split(limit uint32) (m, k *term) {
	rounded := t.addBits(upper(1<<20 - limit))
	m = t.addBits(number(1)).subBits(rounded.binade())
	return m, rounded.shiftRight(52).or(number(0x1p52)).plus(-(0x1p52 + 1023))
}

// logSeries is that of (log((1+s)/(1-s)) - 2s)/s, in powers of s².
var logSeries = [...]float64{
	6.666666666666735130e-01, 3.999999999940941908e-01, 2.857142874366239149e-01, 2.222219843214978396e-01,
	1.818357216161805012e-01, 1.531383769920937332e-01, 1.479819860511658591e-01,
}

// withLog goes on from the logarithm of a positive, normal x.
func withLog(x *term, then func(*term) *term) *term {
	m, k := x.split(0x6a09c)
	f := m.plus(-1)
	hi, lo := k.times(ln2Hi), k.times(ln2Lo)
	s := f.div(m.plus(1))
	z := s.mul(s)
	w := z.mul(z)
	c := logSeries
	r := z.mul(w.horner(c[0], c[2], c[4], c[6])).add(w.series(c[1], c[3], c[5]))
	halfSquare := f.times(0.5).mul(f)
	large := m.atLeast(upper(0x3ff6147a)).or(m.less(upper(0x3fe6b852)))
	rest := large.pick(halfSquare.sub(s.mul(halfSquare.add(r)).add(lo)), s.mul(f.sub(r)).sub(lo))
	nearOne := f.mul(f).mul(number(0.5).sub(f.times(1.0 / 3))).sub(lo)
	far := m.atLeast(upper(0x3ff00001)).or(m.less(upper(0x3feffffe)))
	return far.branch(then(hi.sub(rest.sub(f))), then(hi.sub(nearOne.sub(f))))
}

func log(x, _ *term) *term { return onlyIf(x.isNormal(), withLog(x, itself)) }

func log10(x, _ *term) *term {
	const twoHi, twoLo = 3.01029995663611771306e-01, 3.69423907715893078616e-13
	m, k := x.split(1 << 20)
	small := x.below(1)
	m = m.subBits(small.and(upper(1 << 20)))
	k = k.add(small.and(number(1)))
	return onlyIf(x.isNormal(), withLog(m, func(t *term) *term {
		return k.times(twoLo).add(t.times(math.Log10E)).add(k.times(twoHi))
	}))
}

func log1p(x, _ *term) *term {
	finish := func(f, hi, lo *term) (usual, nearOne *term) {
		halfSquare := f.times(0.5).mul(f)
		s := f.div(f.plus(2))
		r := s.mul(s).series(logSeries[:]...)
		return hi.sub(halfSquare.sub(s.mul(halfSquare.add(r)).add(lo)).sub(f)),
			hi.sub(halfSquare.mul(number(1).sub(f.times(2.0 / 3))).sub(lo).sub(f))
	}
	small, _ := finish(x, number(0), number(0))
	size := x.abs()
	small = size.atLeast(number(0x1p-29)).branch(small, x.sub(x.mul(x).times(0.5)))

	u := x.plus(1)
	m, k := u.split(0x6a09e)
	lost := u.below(2).pick(x.sub(u.plus(-1)), number(1).sub(u.sub(x))).div(u).and(k.differs(number(0)))
	usual, nearOne := finish(m.plus(-1), k.times(ln2Hi), k.times(ln2Lo).add(lost))
	far := m.atLeast(upper(0x3ff00001)).or(m.less(upper(0x3feffffd)))
	large := onlyIf(u.isNormal().and(x.below(0x1p53)), far.branch(usual, nearOne))
	return size.less(x.pick(upper(0x3fd2bec4), upper(0x3fda827a))).branch(small, large)
}

// log2InParts returns the binary logarithm of a positive, normal x, as a head and the rest.
func log2InParts(x *term) (hi, lo *term) {
	x, n := x.split(0xbb67a)
	high := x.atLeast(upper(0x3ff3988f))
	centre := high.and(upper(1 << 19)).or(number(1))
	centreHi, centreLo := high.and(number(5.84962487220764160156e-01)), high.and(number(1.35003920212974897128e-08))

	difference, reciprocal := x.sub(centre), number(1).div(x.add(centre))
	s := difference.mul(reciprocal)
	z := s.mul(s)
	r := z.mul(z).mul(z.horner(5.99999999999994648725e-01, 4.28571428578550184252e-01, 3.33333329818377432918e-01,
		2.72728123808534006489e-01, 2.30660745775561754067e-01, 2.06975017800338417784e-01))
	sHi := s.head()
	sumHi := x.shiftRight(1).head().or(upper(0x20000000)).addBits(high.and(upper(1 << 18)).or(upper(1 << 19)))
	sLo := reciprocal.mul(difference.sub(sHi.mul(sumHi)).sub(sHi.mul(x.sub(sumHi.sub(centre)))))
	r = r.add(sLo.mul(sHi.add(s)))
	square := sHi.mul(sHi)
	factorHi := square.plus(3).add(r).head()
	factorLo := r.sub(factorHi.plus(-3).sub(square))
	u, v := sHi.mul(factorHi), sLo.mul(factorHi).add(factorLo.mul(s))
	productHi := u.add(v).head()
	productLo := v.sub(productHi.sub(u))

	const unit, unitHi, unitLo = 9.61796693925975554329e-01, 9.61796700954437255859e-01, -7.02846165095275826516e-09
	zHi := productHi.times(unitHi)
	zLo := productHi.times(unitLo).add(productLo.times(unit)).add(centreLo)
	hi = zHi.add(zLo).add(centreHi).add(n).head()
	return hi, zLo.sub(hi.sub(n.add(centreHi)).sub(zHi))
}

// withExp2 goes on from 2^(hi+lo). It rounds hi, which is ready sooner than the sum and mostly rounds as that does.
func withExp2(hi, lo *term, then func(*term) *term) *term {
	const ln2Head, ln2Rest = 6.93147182464599609375e-01, -1.90465429995776804525e-09
	integer := hi.asInteger()
	inRange := hi.abs().below(1020)
	hi = hi.sub(integer.plus(-integerBase))
	t := lo.add(hi).head()
	u, v := t.times(ln2Head), lo.sub(t.sub(hi)).times(math.Ln2).add(t.times(ln2Rest))
	z := u.add(v)
	lost := v.sub(z.sub(u))
	c := expKernel(z)
	power := number(1).sub(z.mul(c).div(c.plus(-2)).sub(lost.add(z.mul(lost))).sub(z))
	return onlyIf(inRange.and(t.abs().below(almostHalf)), then(power.addBits(integer.shiftLeft(52))))
}

func pow(x, y *term) *term {
	size := x.abs()
	hi, lo := log2InParts(size)
	yHi := y.head()
	general := func(then func(*term) *term) *term {
		return withExp2(yHi.mul(hi), y.sub(yHi).mul(hi).add(y.mul(lo)), then)
	}
	positive := general(itself)
	negative := general(func(t *term) *term { return t.or(y.asInteger().shiftLeft(63)) })
	zero := onlyIf(x.is(0).and(x.or(number(1)).is(1)).and(number(0).less(y)), number(0)) // but not for -0
	negative = size.isNormal().and(y.truncated().equals(y)).branch(negative, zero)

	ySize := y.abs()
	simple := y.is(2).branch(x.mul(x),
		y.is(1).branch(x, y.is(-1).branch(number(1).div(x), onlyIf(y.is(0.5).and(number(0).less(x)), x.sqrt()))))
	usual := ySize.below(0x1p31).and(ySize.differs(number(1))).and(y.differs(number(2))).and(y.differs(number(0.5)))
	return usual.branch(x.isNormal().branch(positive, negative), simple)
}

// remainder is Java's %. A quotient that is rounded up to a whole number is one too many.
func remainder(x, y *term) *term {
	size, divisor := x.abs(), y.abs()
	quotient := size.div(divisor)
	r := size.subProduct(quotient.truncated(), divisor)
	return onlyIf(quotient.below(0x1p52), r.add(r.below(0).and(divisor)).or(x.sign()))
}
