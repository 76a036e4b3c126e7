package series

import (
	"math"
	"math/bits"

	"meraki-collector/internal/ledger/packed"
)

// Meraki reports integers and short decimals, which groups scale by a unit or a
// window. A column therefore stores integers, with one multiplier and one
// divisor; a value that those do not give back bit for bit is stored whole.
var divisors = []float64{1, 3, 10, 12, 100, 300, 900, 1000, 3600, 1e4, 86400, 1e5, 1e6}

const wholeValue = 1 // an odd code: the value's bits follow

// numerator returns the integer that gives v when it is divided, and whether there is one.
func numerator(v, divisor float64) (int64, bool) {
	n := math.Round(v * divisor)
	return int64(n), math.Abs(n) < 1<<52 && math.Float64bits(float64(int64(n))/divisor) == math.Float64bits(v)
}

// bestDivisor returns the divisor that suits most of the first fractions among the values.
func bestDivisor(values []float64) float64 {
	const trials = 64
	fractions := make([]float64, 0, trials)
	for _, v := range values {
		if v != math.Trunc(v) {
			fractions = append(fractions, v)
		}
		if len(fractions) == trials {
			break
		}
	}
	best := divisors[0]
	mostFits := 0
	for _, divisor := range divisors {
		fits := 0
		for _, v := range fractions {
			if _, ok := numerator(v, divisor); ok {
				fits++
			}
		}
		if fits > mostFits {
			best = divisor
			mostFits = fits
		}
	}
	return best
}

// commonFactor returns the greatest integer that divides all the values' numerators, and at least 1.
func commonFactor(values []float64, divisor float64) int64 {
	factor := int64(0)
	for _, v := range values {
		if n, ok := numerator(v, divisor); ok {
			factor = gcd(factor, max(n, -n))
		}
		if factor == 1 {
			break
		}
	}
	return max(factor, 1)
}

func gcd(a, b int64) int64 {
	if b == 0 {
		return a
	}
	return gcd(b, a%b)
}

// appendValues appends one family's column to w.
func appendValues(w packed.Writer, values []float64) packed.Writer {
	divisor := bestDivisor(values)
	multiplier := commonFactor(values, divisor)
	w.Uint(uint64(divisor))
	w.Int(multiplier)
	for _, v := range values {
		if n, ok := numerator(v, divisor); ok {
			w.Int(n / multiplier * 2)
		} else {
			w.Int(wholeValue)
			w.Uint(bits.ReverseBytes64(math.Float64bits(v))) // trailing zeros then cost nothing
		}
	}
	return w
}

type valueReader struct {
	column     *packed.Reader
	divisor    float64
	multiplier int64
}

func newValueReader(column *packed.Reader) valueReader {
	return valueReader{column, float64(column.Uint()), column.Int()}
}

func (r *valueReader) next() float64 {
	code := r.column.Int()
	if code == wholeValue {
		return math.Float64frombits(bits.ReverseBytes64(r.column.Uint()))
	}
	return float64(code/2*r.multiplier) / r.divisor
}
