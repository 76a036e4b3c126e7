package groups_test

import (
	"fmt"
	"strings"
	"testing"

	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
)

const leanIntro = `
## What lean leaves out

The default set, ` + "`CARDINALITY__SERIES=lean`" + `, leaves out what the queries below work out from the rest; ` + "`all`" + ` sends
it. [infra/rules/lean.yaml](../infra/rules/lean.yaml) has all but the zeros as optional recording rules, under the same names.

- **An error counter that is absent beside its port's packet count is 0.** This covers CRC errors, fragments, collisions
  and topology changes. A counter that Meraki gives no value for looks the same.
- A packet or error counter that falls to 0 is sent as 0 for one interval, and then ends.
- A total is left out only where both of its parts are known. Meraki's own total may differ from their sum by rounding.
- These are left out even if a setting also leaves out the series that they follow from.
`

func eachOmission(visit func(*group.Family, group.Omission)) {
	for _, g := range groups.All() {
		for _, f := range g.Families {
			for _, o := range f.Omissions {
				visit(f, o)
			}
		}
	}
}

func leanSection() string {
	section := leanIntro + "\n| Metric | Left out | Query |\n|---|---|---|\n"
	eachOmission(func(f *group.Family, o group.Omission) {
		section += fmt.Sprintf("| `%s` | %s | `%s` |\n", f.Name, o.What, o.PromQL())
	})
	return section
}

func leanRemark(f *group.Family) string {
	switch {
	case !f.InSet(true):
		return " [Not in `lean`](#what-lean-leaves-out)."
	case len(f.Omissions) > 0:
		return " [Partly in `lean`](#what-lean-leaves-out)."
	}
	return ""
}

const rulesIntro = `# Generated from the code by ` + "`make generate`" + `.
#
# Optional. These give back, under their old names, the series that CARDINALITY__SERIES=lean
# leaves out, but for zeros. Recorded series count towards a receiver's limits and bill
# like any others, so keep only the rules that your queries need. Each works alone.
#
# They record nothing for a collector that sends these series itself. Load them once an
# upgrade to lean has ended the old series, which takes one round of the port groups.
groups:
  - name: meraki-lean
    interval: 1m
    rules:
`

const leanCollectors = `meraki_exporter_series_set_info{set="lean"}`

func TestRecordingRulesAreCurrent(t *testing.T) {
	var rules strings.Builder
	rules.WriteString(rulesIntro)
	eachOmission(func(f *group.Family, o group.Omission) {
		if o.Kind == group.Zeros {
			return
		}
		fmt.Fprintf(&rules, "      - record: %s\n        expr: |\n          (%s)\n          and on (job, instance) %s\n", f.Name, o.Expr, leanCollectors)
		if o.Label != "" {
			fmt.Fprintf(&rules, "        labels: {%s: %q}\n", o.Label, o.Value)
		}
	})
	checkGenerated(t, "infra/rules/lean.yaml", rules.String())
}
