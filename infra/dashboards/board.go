package main

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
)

const (
	tag       = "meraki-collector"
	gridWidth = 24
)

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

// A board is one dashboard. Every one starts with the data source and organization variables.
type board struct {
	uid, title, help string
	variables        []variable
	sections         []section
}

// A section is a title over lines of panels. The panels of a line share its width equally.
type section struct {
	title string
	lines [][]panel
}

type variable = cog.Builder[dashboard.VariableModel]

// render returns the dashboard's JSON. It is in the SDK's deprecated format, because older Grafanas cannot import the new one.
func (b board) render() ([]byte, error) {
	otherBoards := dashboard.NewDashboardLinkBuilder("Meraki").Type(dashboard.DashboardLinkTypeDashboards).
		Tags([]string{tag}).AsDropdown(true).KeepTime(true).IncludeVars(true)
	d := dashboard.NewDashboardBuilder("Meraki / " + b.title) //nolint:staticcheck // the deprecated format
	d.Uid(b.uid).Description(b.help).Tags([]string{tag}).Link(otherBoards)
	d.Time("now-6h", "now").Refresh("5m").Tooltip(dashboard.DashboardCursorSyncCrosshair)
	d.WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus"))
	d.WithVariable(orgVariable)
	for _, v := range b.variables {
		d.WithVariable(v)
	}
	var id uint32
	for _, s := range b.sections {
		id++
		d.WithRow(dashboard.NewRowBuilder(s.title).Id(id))
		for _, line := range s.lines {
			for _, p := range line {
				id++
				p.id = id
				p.width = gridWidth / uint32(len(line))
				d.WithPanel(p)
			}
		}
	}
	built, err := d.Build()
	if err != nil {
		return nil, err
	}
	built.Links[0].Placement = nil // the SDK's default tucks the link into a menu
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(built)
	return text.Bytes(), err
}

var (
	// orgVariable looks over the whole time range, so that a silent organization can still be chosen.
	orgVariable = multiSelect(
		queryVariable("org", "Organization", "last_over_time(meraki_org_info[$__range])", "org_name", "org_id"),
	).AllValue(".+")

	// networkVariable makes All a wildcard, because Grafana's default would put thousands of ids in each query.
	networkVariable = multiSelect(
		queryVariable("network", "Network", scoped("meraki_network_info", orgScope), "network_name", "network_id"),
	).AllValue(".+")
)

// A product is the kind of device that a board shows one of in detail. Each has a
// variable of its own, so that following a link never selects a switch as the sensor.
type product struct {
	variable, label string
	models          string // a pattern for model; device_type would take a C9120 access point for a switch
}

func (p product) queryVariable() variable {
	return queryVariable(p.variable, p.label, scoped(p.statuses(), networkScope), "name", "serial")
}

// statuses selects the status series of the product's devices.
func (p product) statuses() string {
	return fmt.Sprintf(`meraki_device_status_info{model=~%q}`, p.models)
}

// queryVariable has an option for each series. It shows the label named by text, and stands for the one named by value.
func queryVariable(name, label, series, text, value string) *dashboard.QueryVariableBuilder {
	query := fmt.Sprintf(`query_result(group by (text, value) (label_join(label_join(%s, "text", "", %q), "value", "", %q)))`,
		series, text, value)
	return dashboard.NewQueryVariableBuilder(name).Label(label).Datasource(datasource).
		Query(dashboard.StringOrMap{String: &query}).Definition(query).
		Regex(`/text="(?<text>.*)", ?value="(?<value>[^"]+)"/`).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalCaseInsensitiveAsc)
}

// multiSelect lets several options be chosen, and starts with all of them.
func multiSelect(v *dashboard.QueryVariableBuilder) *dashboard.QueryVariableBuilder {
	return v.Multi(true).IncludeAll(true).Current(dashboard.VariableOption{
		Text:  dashboard.StringOrArrayOfString{String: new("All")},
		Value: dashboard.StringOrArrayOfString{String: new("$__all")},
	})
}
