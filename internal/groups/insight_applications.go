package groups

import (
	"slices"
	"strings"
	"time"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

var insightApplications = register(group.Group{
	Name: "insight_applications", Priority: group.Configuration, Floor: time.Hour, Collector: group.Insight,
	When: func(c *config.Config) bool { return c.Collectors.Insight },
})

type insightInfoLabels struct {
	ID   string `label:"application_id"`
	Name string `label:"name"`
}

var (
	insightTracked = group.Gauge[orgLabels](insightApplications, "meraki_insight_applications",
		"Applications that Insight tracks.")
	insightInfo = group.Gauge[insightInfoLabels](insightApplications, "meraki_insight_application_info",
		"Always 1, for up to 30 applications; join on application_id for the name.")
)

const (
	insightMaxApplications     = 30 // each application costs a call in every appliance network
	insightTypicalApplications = 2
)

type insightApplicationRow struct{ ApplicationID, Name string }

// insightApplicationsNote holds the ids of the applications whose health is polled.
var insightApplicationsNote = group.NewNote[[]string]()

var _ = group.Poll(group.Job{
	Group: insightApplications, Scope: group.Org(inventory.Appliance), WritesNote: insightApplicationsNote.NoteKind,
	Request: group.Request{
		Operation:   "getOrganizationInsightApplications",
		Path:        "/organizations/{organizationId}/insight/applications",
		AbsentOn400: true,
	},
	Series: group.About(1 + insightTypicalApplications),
}, func(_ group.In, rows []insightApplicationRow, out *group.Out) {
	insightTracked.Add(out, org, wire.Known(len(rows)))
	slices.SortStableFunc(rows, func(a, b insightApplicationRow) int { return strings.Compare(a.ApplicationID, b.ApplicationID) })
	var ids []string
	for _, row := range rows {
		if row.ApplicationID != "" && len(ids) < insightMaxApplications && !slices.Contains(ids, row.ApplicationID) {
			ids = append(ids, row.ApplicationID)
			insightInfo.Info(out, insightInfoLabels{row.ApplicationID, row.Name})
		}
	}
	insightApplicationsNote.Write(out, ids)
})
