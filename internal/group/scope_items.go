package group

// EstimatedItems is Items where the typical number depends on the target, as a
// network's clients do on its devices.
func (s Scope) EstimatedItems(typical Estimate, items func(In) []string) Scope {
	s = s.Items(1, items)
	assume := s.assume
	s.assume = func(v *View) ([]Target, float64) {
		targets, each := assume(v)
		total := 0.0
		for _, t := range targets {
			total += typical(In{View: v, Target: t})
		}
		return targets, each * total / float64(max(len(targets), 1))
	}
	return s
}
