package main

import (
	"fmt"
	"slices"

	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/table"
)

// headings names the labels that tables show.
var headings = map[string]string{
	"org_name": "Organization", "network_name": "Network", "network_id": "Network ID", "name": "Device", "serial": "Serial",
	"model": "Model", "status": "Status", "firmware": "Firmware", "alert_type": "Alert", "severity": "Severity",
	"radio_index": "Radio", "band": "Band", "port_id": "Port", "port_name": "Port name", "link_speed": "Speed",
	"duplex": "Duplex", "problem": "Problem", "slot": "Slot", "direction": "Direction", "interface": "Uplink",
	"peer": "Peer", "subnet": "Subnet", "metric": "Metric", "instance": "Collector",
	"group": "Group", "switch": "Switch", "neighbor_name": "Neighbour", "sender_uplink": "From", "receiver_uplink": "To",
	"page": "Page", "event_type": "Type", "license_type": "Licence", "ssid": "SSID", "ssid_name": "SSID", "manufacturer": "Make",
	"description": "Client", "mac": "MAC address", "vlan": "VLAN", "quality": "Quality", "resolution": "Resolution",
}

// locationLabels go after the values, so that a narrow table shows the values without scrolling.
var locationLabels = []string{"network_name", "org_name", "network_id", "serial"}

// A column is a query's values. One with no title only supplies rows.
type column struct {
	title, unit, expr string
	ascending         bool
}

func rowsOnly(expr string) column { return column{expr: expr} }

func descending(title, unit, expr string) column { return column{title, unit, expr, false} }
func ascending(title, unit, expr string) column  { return column{title, unit, expr, true} }

// A drillDown makes a label's cells set a variable of the same dashboard.
type drillDown struct {
	label, variable string
	keep            string // the other variables, as URL parameters
}

func (d drillDown) urls() []map[string]string {
	url := fmt.Sprintf(`/d/${__dashboard.uid}?${__url_time_range}&${datasource:queryparam}&%s&var-%s=${__data.fields[%q]}`,
		d.keep, d.variable, headings[d.label])
	return []map[string]string{{"title": "Select", "url": url}}
}

// networkList has a row for each network, and each value of the further labels.
func networkList(title, help string, labels []string, c column) panel {
	c.expr = withNetwork(c.expr)
	link := &drillDown{"network_id", "network", "${org:queryparam}"}
	return linkedList(title, help, slices.Concat([]string{"network_name"}, labels, []string{"org_name", "network_id"}), link, c)
}

// deviceList has a row for each device, and each value of the further labels.
func deviceList(title, help string, labels []string, c column) panel {
	return product{}.list(title, help, labels, c)
}

// list is a deviceList whose serials select the device.
func (p product) list(title, help string, labels []string, c column) panel {
	c.expr = withDevice(c.expr)
	var link *drillDown
	if p.variable != "" {
		link = &drillDown{"serial", p.variable, "${org:queryparam}&${network:queryparam}"}
	}
	shown := slices.Concat([]string{"name"}, labels, []string{"network_name", "org_name", "serial"})
	return linkedList(title, help, shown, link, c)
}

// list shows current values as a table: the labels, then the columns, sorted by the
// first. Columns line up only if their queries return the same labels.
func list(title, help string, labels []string, columns ...column) panel {
	return linkedList(title, help, labels, nil, columns...)
}

func linkedList(title, help string, labels []string, link *drillDown, columns ...column) panel {
	visualization := table.NewPanelBuilder().ShowHeader(true).Filterable(true).
		Footer(common.NewTableFooterOptionsBuilder().Show(false).Reducer([]string{}))
	p := panel{visualization: visualization, title: title, help: help, height: 9}

	fields := slices.Clone(labels)
	names := map[string]string{}
	order := map[string]int{}
	for _, label := range labels {
		names[label] = headings[label]
	}
	for i, c := range columns {
		p.queries = append(p.queries, instant(c.expr).Format(prometheus.PromQueryFormatTable))
		if c.title == "" {
			continue
		}
		field := "Value" // as Grafana names it
		if len(columns) > 1 {
			field += " #" + refID(i)
		}
		fields = append(fields, field)
		names[field] = c.title
		visualization.OverrideByName(c.title, []dashboard.DynamicConfigValue{{Id: "unit", Value: c.unit}})
	}
	for i, field := range fields {
		order[field] = i
		if i > 0 && slices.Contains(locationLabels, field) {
			order[field] += len(fields)
		}
	}
	if link != nil {
		visualization.OverrideByName(headings[link.label], []dashboard.DynamicConfigValue{{Id: "links", Value: link.urls()}})
	}

	sortBy := common.NewTableSortByFieldStateBuilder().DisplayName(names[labels[0]])
	if first := columns[0]; first.title != "" {
		sortBy.DisplayName(first.title).Desc(!first.ascending)
	}
	visualization.SortBy([]cog.Builder[common.TableSortByFieldState]{sortBy}).
		Transformations([]dashboard.DataTransformerConfig{
			{Id: "merge", Options: map[string]any{}},
			{Id: "filterFieldsByName", Options: map[string]any{"include": map[string]any{"names": fields}}},
			{Id: "organize", Options: map[string]any{"indexByName": order, "renameByName": names}},
		})
	return p
}
