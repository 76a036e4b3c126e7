package group

import "fmt"

// A PanicError is a panic in a group's own code.
type PanicError struct{ Cause any }

func (e *PanicError) Error() string {
	return fmt.Sprintf("the collector has a bug that this answer sets off (%v); please report it", e.Cause)
}

// RecoverAsError, when deferred, turns a panic into an error. One odd answer then costs
// its target, where it would otherwise end every tick that polls it.
func RecoverAsError(err *error) {
	if cause := recover(); cause != nil {
		*err = &PanicError{cause}
	}
}
