// Package version identifies the build, by values that the Makefile sets.
package version

// Version and Commit identify the build.
var (
	Version = "0.0.0+dev"
	Commit  = "unknown"
)
