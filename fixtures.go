// Package collector embeds the API fixtures, so that an installed binary can
// run the demo outside the checkout. The product itself is under internal/.
package collector

import "embed"

// Fixtures holds testdata/groups, one archive for each endpoint group.
//
//go:embed testdata/groups/*.txtar
var Fixtures embed.FS
