// Package version holds the build stamp, which the Makefile sets.
package version

// Version and Commit identify the build.
var (
	Version = "0.0.0+dev"
	Commit  = "unknown"
)
