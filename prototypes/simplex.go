package prototypes

import "math"

// negligible is the size below which a coefficient is taken for a rounding error.
const negligible = 1e-10

// linearSum holds coefficients by the number of their variable.
type linearSum map[int]float64

// simplex looks for amounts, none negative, at which a gain is positive and none of some balances
// is negative. Every sum is 0 when all amounts are, so any such amounts can be scaled up for ever,
// and the simplex method needs no ratio test. Bland's rule keeps it from cycling.
type simplex struct {
	// sums holds the balances, and then the gain.
	sums []linearSum
	// solved holds the variable that each balance is equal to.
	solved []int
	// rowsWith lists, for each variable, the sums that hold it or once did.
	rowsWith [][]int
	// firstUntried is a variable below which none raises the gain.
	firstUntried int
	// stepsLeft is what remains of the work allowed, which several searches share.
	stepsLeft *int
}

// gainfulAmounts returns such amounts for the variables below count, or nil if there are none or
// the work allowed has run out. It uses up the sums.
func gainfulAmounts(count int, gain linearSum, balances []linearSum, stepsLeft *int) linearSum {
	s := simplex{sums: append(balances, gain), rowsWith: make([][]int, count+len(balances)), stepsLeft: stepsLeft}
	for row, sum := range s.sums {
		s.solved = append(s.solved, count+row)
		for variable := range sum {
			s.rowsWith[variable] = append(s.rowsWith[variable], row)
		}
	}
	for s.firstUntried < len(s.rowsWith) && *stepsLeft > 0 {
		*stepsLeft--
		rising := s.firstUntried
		s.firstUntried++
		if gain[rising] <= negligible {
			continue
		}
		if row := s.firstFalling(rising); row >= 0 {
			s.pivot(row, rising)
			continue
		}
		amounts := linearSum{rising: 1}
		for row := range balances {
			amounts[s.solved[row]] = s.sums[row][rising]
		}
		return amounts
	}
	return nil
}

// firstFalling returns a balance that goes below 0 when a variable rises, or -1.
func (s *simplex) firstFalling(rising int) int {
	first := -1
	for _, row := range s.rowsWith[rising] {
		if s.sums[row][rising] < -negligible && (first < 0 || s.solved[row] < s.solved[first]) {
			first = row
		}
	}
	return first
}

// pivot solves one balance for a variable, and puts that in the variable's place everywhere.
func (s *simplex) pivot(row, variable int) {
	solution, freed := s.sums[row], s.solved[row]
	divisor := -solution[variable]
	delete(solution, variable)
	solution[freed] = -1
	s.rowsWith[freed] = append(s.rowsWith[freed], row)
	s.solved[row] = variable
	for other := range solution {
		solution[other] /= divisor
		if solution[other] > 0 {
			s.firstUntried = min(s.firstUntried, other)
		}
	}
	for _, other := range s.rowsWith[variable] {
		s.substitute(other, variable, solution)
	}
	s.rowsWith[variable] = nil
}

func (s *simplex) substitute(row, variable int, solution linearSum) {
	sum := s.sums[row]
	factor, has := sum[variable]
	if !has {
		return
	}
	*s.stepsLeft -= len(solution)
	delete(sum, variable)
	for other, coefficient := range solution {
		before, term := sum[other], factor*coefficient
		if math.Abs(before+term) <= negligible*math.Abs(term) {
			delete(sum, other)
			continue
		}
		if before == 0 {
			s.rowsWith[other] = append(s.rowsWith[other], row)
		}
		sum[other] = before + term
	}
}
