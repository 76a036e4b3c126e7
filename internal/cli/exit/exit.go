// Package exit marks errors with the exit code that the command line ends with.
package exit

import "errors"

// The exit codes of failures, the gravest first.
const (
	CodeFailed     = 1
	CodeUsage      = 2 // a bad flag or setting
	CodeIncomplete = 3 // the command ran, but data is missing or the plan is over budget
)

// An Error is an error that has its own exit code.
type Error struct {
	Err  error
	Code int
}

func (e Error) Error() string { return e.Err.Error() }

// Usage marks an error as the fault of a flag or a setting.
func Usage(err error) error { return Error{Err: err, Code: CodeUsage} }

// Incomplete marks an error as that of a command which ran, but found that not everything is as asked.
func Incomplete(err error) error { return Error{Err: err, Code: CodeIncomplete} }

// Code returns the exit code of an error, which is CodeFailed unless the error is marked.
func Code(err error) int {
	if marked, ok := errors.AsType[Error](err); ok {
		return marked.Code
	}
	return CodeFailed
}
