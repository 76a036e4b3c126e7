//go:build ruleguard

package main

// The lint rules in tools/lintrules are compiled in the module that is being linted.
import _ "github.com/quasilyte/go-ruleguard/dsl"
