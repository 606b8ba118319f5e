// Derived from fdlibm 5.3:
//
// Copyright (C) 1993 by Sun Microsystems, Inc. All rights reserved.
//
// Developed at SunSoft, a Sun Microsystems, Inc. business.
// Permission to use, copy, modify, and distribute this
// software is freely granted, provided that this notice
// is preserved.

package routines

import "math"

// These are package strictmath's trigonometric functions, in the manner of math.go.

const (
	halfPiHi, halfPiLo float64 = math.Pi / 2, 6.12323399573676603587e-17
	// pastQuarterPi is the upper half from which an angle is reduced.
	pastQuarterPi = 0x3fe921fc
)

// reduced goes on from a size beyond π/4, written as quadrant*π/2 + hi + lo. The quadrant is in a term's lowest bits.
func reduced(size *term, then func(quadrant, hi, lo *term) *term) *term {
	const piece1, after1 = 1.57079632673412561417e+00, 6.07710050650619224932e-11
	const piece2, after2 = 6.07710050630396597660e-11, 2.02226624879595063154e-21
	n := size.times(2 / math.Pi).plus(0.5).truncated()
	r, w := size.subProduct(n, number(piece1)), n.times(after1)
	hi := r.sub(w)

	// Where many bits cancel, another piece of π/2 is taken off. The first multiples have rules of their own.
	part := n.times(piece2)
	finer := r.sub(part)
	finerW := n.times(after2).sub(r.sub(finer).sub(part))
	finerHi := finer.sub(finerW)
	refined := onlyIf(n.atLeast(number(32)).and(finerHi.abs().atLeast(number(0x1p-27))),
		then(n.asInteger(), finerHi, finer.sub(finerHi).sub(finerW)))
	precise := hi.binade().atLeast(size.binade().times(0x1p-16))
	return onlyIf(size.less(upper(0x413921fc)), precise.branch(then(n.asInteger(), hi, r.sub(hi).sub(w)), refined))
}

const sinCubic = -1.66666666666666324348e-01

func sinRest(z *term) *term {
	return z.horner(8.33333333332248946124e-03, -1.98412698298579493134e-04, 2.75573137070700676789e-06,
		-2.50507602534068634195e-08, 1.58969099521155010221e-10)
}

// cosKernel takes an angle, its square, and its product with its tail.
func cosKernel(x, z, lost *term) *term {
	rest := z.series(4.16666666666666019037e-02, -1.38888888888741095749e-03, 2.48015872894767294178e-05,
		-2.75573143513906633035e-07, 2.08757232129817482790e-09, -1.13596475577881948265e-11)
	size := x.abs()
	quarter := size.head().subBits(upper(2 << 20)).and(size.atLeast(upper(0x3fd33333)))
	share := size.atLeast(upper(0x3fe90001)).pick(number(0.28125), quarter)
	return number(1).sub(share).sub(z.times(0.5).sub(share).sub(z.mul(rest).sub(lost)))
}

func sinOfQuadrant(quadrant, x, tail *term) *term {
	z := x.mul(x)
	cube := z.mul(x)
	sine := x.sub(z.mul(tail.times(0.5).sub(cube.mul(sinRest(z)))).sub(tail).sub(cube.times(sinCubic)))
	return quadrant.shiftLeft(63).pick(cosKernel(x, z, x.mul(tail)), sine).xor(quadrant.shiftLeft(62).sign())
}

func sin(x, _ *term) *term {
	size, z := x.abs(), x.mul(x)
	return size.less(upper(pastQuarterPi)).branch(
		size.add(z.mul(size).mul(z.mul(sinRest(z)).plus(sinCubic))).or(x.sign()),
		reduced(size, func(quadrant, hi, lo *term) *term { return sinOfQuadrant(quadrant, hi, lo).xor(x.sign()) }))
}

func cos(x, _ *term) *term {
	size := x.abs()
	return size.less(upper(pastQuarterPi)).branch(
		cosKernel(x, x.mul(x), number(0)),
		reduced(size, func(quadrant, hi, lo *term) *term { return sinOfQuadrant(quadrant.addBits(bitsOf(1)), hi, lo) }))
}

// tanRest returns what the tangent of x+tail has beyond x.
func tanRest(x, tail *term) *term {
	z := x.mul(x)
	w, cube := z.mul(z), z.mul(x)
	odd := w.horner(1.33333333333201242699e-01, 2.18694882948595424599e-02, 3.59207910759131235356e-03,
		5.88041240820264096874e-04, 7.81794442939557092300e-05, -1.85586374855275456654e-05)
	even := z.mul(w.horner(5.39682539762260521377e-02, 8.86323982359930005737e-03, 1.45620945432529025516e-03,
		2.46463134818469906812e-04, 7.14072491382608190305e-05, 2.59073051863633712884e-05))
	return tail.add(z.mul(cube.mul(odd.add(even)).add(tail))).add(cube.times(3.33333333333334091986e-01))
}

func tan(x, _ *term) *term {
	sign := x.sign()
	// kernel takes the sign of unit, which is that of -1 in the odd quadrants, and what to make of a sum.
	kernel := func(x, tail, unit *term, finish func(x, rest, sum *term) *term) *term {
		rest := tanRest(x, tail)
		direct := finish(x, rest, x.add(rest)).xor(sign)
		side := x.sign()
		distance := number(halfPiHi / 2).sub(x.abs()).add(number(halfPiLo / 2).sub(tail.xor(side)))
		rest = tanRest(distance, number(0))
		t := distance.add(rest)
		reflected := unit.sub(distance.sub(t.mul(t).div(t.add(unit)).sub(rest)).times(2))
		return x.abs().less(upper(0x3fe59428)).branch(direct, reflected.xor(side.xor(sign)))
	}
	size := x.abs()
	small := kernel(size, number(0), number(1), func(_, _, sum *term) *term { return sum })
	return size.less(upper(pastQuarterPi)).branch(small, reduced(size, func(quadrant, hi, lo *term) *term {
		odd := quadrant.shiftLeft(63)
		return kernel(hi, lo, odd.or(number(1)), func(x, rest, sum *term) *term {
			head := sum.head()
			rough := number(-1).div(sum)
			t := rough.head()
			return odd.pick(t.add(rough.mul(t.mul(head).plus(1).add(t.mul(rest.sub(head.sub(x)))))), sum)
		})
	}))
}

func asinRatio(z *term) *term {
	return z.series(1.66666666666666657415e-01, -3.25565818622400915405e-01, 2.01212532134862925881e-01,
		-4.00555345006794114027e-02, 7.91534994289814532176e-04, 3.47933107596021167570e-05).
		div(z.horner(1, -2.40339491173441421878e+00, 2.02094576023350569471e+00, -6.88283971605453293030e-01,
			7.70381505559019352791e-02))
}

// halfComplement returns, for z = (1-size)/2, the ratio, the root, its head, and what that lacks of the exact root.
// The last is NaN for a size of 1 or more.
func halfComplement(size *term) (ratio, root, hi, lo *term) {
	z := number(1).sub(size).times(0.5)
	root = z.sqrt()
	hi = root.head()
	return asinRatio(z), root, hi, z.sub(hi.mul(hi)).div(root.add(hi))
}

func asin(x, _ *term) *term {
	size := x.abs()
	ratio, root, hi, lo := halfComplement(size)
	quarterPi := number(halfPiHi / 2)
	small := root.times(2).mul(ratio).sub(number(halfPiLo).sub(lo.times(2)))
	middling := quarterPi.sub(small.sub(quarterPi.sub(hi.times(2))))
	nearOne := number(halfPiHi).sub(root.add(root.mul(ratio)).times(2).plus(-halfPiLo))
	return size.below(0.5).branch(x.add(x.mul(asinRatio(x.mul(x)))),
		size.less(upper(0x3fef3333)).branch(middling.or(x.sign()), onlyIf(size.below(1), nearOne.or(x.sign()))))
}

func acos(x, _ *term) *term {
	size := x.abs()
	ratio, root, hi, lo := halfComplement(size)
	product := ratio.mul(root)
	negative := number(math.Pi).sub(root.add(product.plus(-halfPiLo)).times(2))
	return size.below(0.5).branch(number(halfPiHi).sub(x.sub(number(halfPiLo).sub(x.mul(asinRatio(x.mul(x)))))),
		onlyIf(size.below(1), x.pick(negative, hi.add(product.add(lo)).times(2))))
}

// atanOfSize adds the arc tangent of b/a, for the piece that a size lies in, to that of what is left.
func atanOfSize(size *term) *term {
	var within []*term
	for _, limit := range []float64{7, 11, 19, 39} {
		within = append(within, size.below(limit/16))
	}
	byPiece := func(values ...float64) *term {
		t := number(values[len(within)])
		for i := len(within) - 1; i >= 0; i-- {
			if values[i] != values[i+1] {
				t = within[i].pick(number(values[i]), t)
			}
		}
		return t
	}
	a, b := byPiece(1, 2, 1, 1, 0), byPiece(0, 1, 1, 1.5, 1)
	hi := byPiece(0, 4.63647609000806093515e-01, halfPiHi/2, 9.82793723247329054082e-01, halfPiHi)
	lo := byPiece(0, 2.26987774529616870924e-17, halfPiLo/2, 1.39033110312309984516e-17, halfPiLo)
	t := a.mul(size).sub(b).div(a.add(b.mul(size)))
	z := t.mul(t)
	w := z.mul(z)
	even := z.mul(w.horner(3.33333333333329318027e-01, 1.42857142725034663711e-01, 9.09088713343650656196e-02,
		6.66107313738753120669e-02, 4.97687799461593236017e-02, 1.62858201153657823623e-02))
	odd := w.series(-1.99999999998764832476e-01, -1.11111104054623557880e-01, -7.69187620504482999495e-02,
		-5.83357013379057348645e-02, -3.65315727442169155270e-02)
	return hi.sub(t.mul(even.add(odd)).sub(lo).sub(t))
}

func atan(x, _ *term) *term { return atanOfSize(x.abs()).or(x.sign()) }

func atan2(y, x *term) *term {
	angle := atanOfSize(y.div(x).abs())
	return x.pick(number(math.Pi).sub(angle.plus(-2*halfPiLo)), angle).or(y.sign())
}
