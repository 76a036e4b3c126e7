package group

import "slices"

// NamedFamilies lists the families that importance.go names.
func NamedFamilies() []string { return slices.Concat(firstInClass, deviceDetail) }
