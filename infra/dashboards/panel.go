package main

import (
	"github.com/grafana/grafana-foundation-sdk/go/cog"
	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/statetimeline"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"
	"github.com/grafana/grafana-foundation-sdk/go/units"
)

// A panel is one of Grafana's visualizations, with the settings that all kinds have.
type panel struct {
	visualization     cog.Builder[dashboard.Panel]
	title, help       string
	queries           []*prometheus.DataqueryBuilder
	id, width, height uint32
}

func (p panel) Build() (dashboard.Panel, error) {
	built, err := p.visualization.Build()
	if err != nil {
		return built, err
	}
	built.Id = &p.id
	built.Title = &p.title
	built.Description = &p.help
	built.Datasource = &datasource
	built.GridPos = &dashboard.GridPos{W: p.width, H: p.height}
	for i, q := range p.queries {
		target, err := q.RefId(refID(i)).Datasource(datasource).Build()
		if err != nil {
			return built, err
		}
		built.Targets = append(built.Targets, target)
	}
	return built, nil
}

func refID(query int) string { return string(rune('A' + query)) }

func instant(expr string) *prometheus.DataqueryBuilder {
	return prometheus.NewDataqueryBuilder().Expr(expr).Instant()
}

// number shows one current value.
func number(title, help, unit, expr string) panel {
	return statPanel(title, help, unit, expr, dashboard.Threshold{Color: "text"})
}

// faultCount shows a count that should be 0.
func faultCount(title, help, expr string) panel {
	green := dashboard.Threshold{Color: "green"}
	redFromOne := dashboard.Threshold{Color: "red", Value: new(1.0)}
	return statPanel(title, help, countUnit, expr, green, redFromOne)
}

func statPanel(title, help, unit, expr string, colors ...dashboard.Threshold) panel {
	visualization := stat.NewPanelBuilder().Unit(unit).
		GraphMode(common.BigValueGraphModeNone).ColorMode(common.BigValueColorModeValue).
		TextMode(common.BigValueTextModeValue).JustifyMode(common.BigValueJustifyModeAuto).Orientation(common.VizOrientationAuto).
		ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).Steps(colors))
	queries := []*prometheus.DataqueryBuilder{instant(expr)}
	return panel{visualization: visualization, title: title, help: help, height: 4, queries: queries}
}

// A curve is one query of a graph.
type curve struct{ legend, expr string }

// graph shows history, so it is for totals or one device, never a series per device.
func graph(title, help, unit string, curves ...curve) panel {
	visualization := timeseries.NewPanelBuilder().Unit(unit).FillOpacity(8).ShowPoints(common.VisibilityModeNever).
		LineInterpolation(common.LineInterpolationStepAfter). // a value is held until the next poll
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).
			DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderDescending))
	return rangePanel(visualization, title, help, curves)
}

// timeline shows a bar for each series, green while it is 1 and red while it is 0.
func timeline(title, help string, curves ...curve) panel {
	visualization := statetimeline.NewPanelBuilder().Unit(units.BoolYesNo).MergeValues(true).ShowValue(common.VisibilityModeNever).
		ColorScheme(dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdThresholds)).
		Thresholds(dashboard.NewThresholdsConfigBuilder().Mode(dashboard.ThresholdsModeAbsolute).
			Steps([]dashboard.Threshold{{Color: "red"}, {Color: "green", Value: new(1.0)}})).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(false).
			DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeSingle).Sort(common.SortOrderNone))
	return rangePanel(visualization, title, help, curves)
}

func rangePanel(visualization cog.Builder[dashboard.Panel], title, help string, curves []curve) panel {
	p := panel{visualization: visualization, title: title, help: help, height: 8}
	for _, c := range curves {
		// Samples are a minute apart at best. Saying so also widens $__rate_interval to fit.
		p.queries = append(p.queries, prometheus.NewDataqueryBuilder().Expr(c.expr).LegendFormat(c.legend).Range().Interval("1m"))
	}
	return p
}

// tall makes room for a bar for each port of a switch.
func (p panel) tall() panel {
	p.height = 16
	return p
}

// maxMeanMin draws the highest, mean and lowest of many series.
func maxMeanMin(expr string) []curve {
	return []curve{{"highest", aggregate("max", expr)}, {"mean", aggregate("avg", expr)}, {"lowest", aggregate("min", expr)}}
}

// countUnit is for whole things, so that 5,012 devices are not rounded to 5 K.
const countUnit = units.LocaleFormat

const dateUnit = "time:YYYY-MM-DD HH:mm"
