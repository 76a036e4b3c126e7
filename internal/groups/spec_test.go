package groups_test

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"meraki-collector/internal/config"
	"meraki-collector/internal/group"
	"meraki-collector/internal/groups"
	"meraki-collector/internal/inventory"
	"meraki-collector/internal/meraki/wire"
)

// The spec is Meraki's, so it lives beside the checkout and not in it.
const specFile = "../../../shared/reference/meraki-openapi-1.73.json.gz"

// specDifferences is where the live API is known to depart from the spec. A key
// is an operation, then the decoded field or ?parameter.
var specDifferences = map[string]string{
	"getDevice SwitchProfileID":                        "the spec has it only in updateDevice; the API also sends it with a switch",
	"getOrganizationDevices SwitchProfileID":           "used if it is there, with getDevice to fall back on",
	"getDeviceCameraAnalyticsZones ZoneID":             "the API sends zoneId where the spec has id",
	"getNetworkEvents EventData.Port":                  "the spec describes only an access point's events; a row without it is reported",
	"getNetworkEvents EventData.Old":                   "the spec describes only an access point's events; it only tells rows apart",
	"getNetworkEvents EventData.New":                   "the spec describes only an access point's events; it only tells rows apart",
	"getOrganizationApplianceSecurityEvents NetworkID": "rows are untyped; used if it is there, with deviceMac to fall back on",
}

func init() {
	const securityEventFields = "Ts EventType DeviceMac Signature SrcIP DestIP Message Priority Classification RuleID Protocol " +
		"Blocked Action CanonicalName FileType Disposition ClientName ClientMac ClientIP URI FileHash"
	for field := range strings.FieldsSeq(securityEventFields) {
		specDifferences["getOrganizationApplianceSecurityEvents "+field] = "rows are untyped; the spec's example has it"
	}
}

// TestSpec holds every job's request and row type against Meraki's OpenAPI spec.
func TestSpec(t *testing.T) {
	operations := specLoad(t)
	unused := maps.Clone(specDifferences)
	for _, g := range groups.All() {
		for _, job := range g.Jobs {
			if job.Kind == group.Derived {
				continue
			}
			findings := specCheck(operations, job)
			for _, where := range slices.Sorted(maps.Keys(findings)) {
				key := job.Request.Operation + " " + where
				delete(unused, key)
				if specDifferences[key] == "" {
					t.Errorf("%s: %s: %s", job.Name, key, findings[where])
				}
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unused)) {
		t.Errorf("%s is listed as a known difference, but no job differs there", key)
	}
}

// TestSpecFindsMistakes guards against a check that passes because it reads the spec wrongly.
func TestSpecFindsMistakes(t *testing.T) {
	operations := specLoad(t)
	for _, c := range []struct {
		request group.Request
		row     any
		want    string
	}{
		{group.Request{Operation: "getNothing"}, struct{}{}, "operation"},
		{group.Request{Operation: "getOrganizationAdmins", Path: "/organizations/{organizationId}/admin"}, struct{}{}, "path"},
		{group.Request{Operation: "getNetworkClients", PerPage: 5001, Query: url.Values{"timespan": {"9999999"}, "colour": {"red"}}},
			struct{}{}, "?colour ?perPage ?timespan"},
		{group.Request{Operation: "getNetworkClients", Query: url.Values{"t0": {"2020-01-01T00:00:00Z"}, "statuses": {"Online"}}},
			struct{}{}, "?perPage ?statuses ?t0"},
		{group.Request{Operation: "getNetworkClients", PerPage: 5, Query: url.Values{"statuses[]": {"Asleep"}}}, struct{}{}, "?statuses[]"},
		{group.Request{Operation: "getNetworkClientsApplicationUsage", PerPage: 5}, struct{}{}, "?clients"},
		{group.Request{Operation: "getOrganizationSummaryTopSsidsByUsage", Query: url.Values{"quantity": {"51"}, "timespan": {"3600"}}},
			struct{}{}, "?quantity ?timespan"},
		{group.Request{Operation: "getNetworkWirelessSignalQualityHistory", Query: url.Values{"resolution": {"60"}}}, struct{}{}, "?resolution"},
		{group.Request{Operation: "getOrganizationDevicesCellularUplinksBandsByDevice", PerPage: 5, Batch: group.Serials(1001)}, struct{}{}, "?serials[]"},
		{group.Request{Operation: "getOrganizationAdmins"}, struct {
			Nickname, Tags string
			HasAPIKey      bool
			Networks       []struct{ ID, Name string }
		}{}, "HasAPIKey Networks.Name Nickname Tags"},
	} {
		if c.request.Path == "" {
			c.request.Path = operations[c.request.Operation].path
		}
		job := group.Poll(group.Job{Group: &group.Group{Floor: time.Minute}, Request: c.request}, func(group.In, []struct{}, *group.Out) {})
		job.RowType = reflect.TypeOf(c.row)
		findings := specCheck(operations, job)
		if got := strings.Join(slices.Sorted(maps.Keys(findings)), " "); got != c.want {
			t.Errorf("%s: found %v, want %s", c.request.Operation, findings, c.want)
		}
	}
}

type specOperation struct {
	OperationID string
	Parameters  []specParameter
	Responses   map[string]struct {
		Content map[string]struct{ Schema *specSchema }
	}
	path string
}

type specParameter struct {
	Name, In, Description string
	Required              bool
	Schema                specSchema
}

type specSchema struct {
	Type                       string
	Properties                 map[string]*specSchema
	Items                      *specSchema
	Enum                       []any
	Minimum, Maximum, MaxItems *float64
}

func specLoad(t *testing.T) map[string]specOperation {
	t.Helper()
	file, err := os.Open(specFile)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("Meraki's OpenAPI spec is not at %s", specFile)
	} else if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var spec struct {
		Paths map[string]struct{ Get specOperation }
	}
	if err := json.UnmarshalRead(text, &spec, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	operations := map[string]specOperation{}
	for path, item := range spec.Paths {
		item.Get.path = path
		if item.Get.OperationID != "" {
			operations[item.Get.OperationID] = item.Get
		}
	}
	return operations
}

// specFindings says what is wrong, by where.
type specFindings map[string]string

func specCheck(operations map[string]specOperation, job *group.Job) specFindings {
	op, ok := operations[job.Request.Operation]
	if !ok {
		return specFindings{"operation": "no such GET"}
	}
	f := specFindings{}
	if job.Request.Path != op.path {
		f["path"] = "should be " + op.path
	}
	for _, query := range specQueries(job) {
		f.checkQuery(op, job.Request, query)
	}
	row := op.Responses["200"].Content["application/json"].Schema
	if row != nil && row.Type == "array" {
		row = row.Items
	}
	for _, list := range []string{"items", "events"} {
		if row != nil && row.Properties[list] != nil && !job.Request.KeepEnvelope {
			row = row.Properties[list].Items
		}
	}
	f.checkValue("", job.RowType, row)
	return f
}

var specNow = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// specQueries returns what a job asks at its shortest interval and at a long
// one, on its first poll and when it resumes after years.
func specQueries(job *group.Job) []url.Values {
	cfg := config.Default()
	cfg.Meraki.OrgID = "1"
	inv := inventory.New(inventory.Organization{}, []inventory.Network{{ID: "N_1"}},
		[]inventory.Device{{Serial: "QAAA-0000-0001", NetworkID: "N_1"}}, cfg.NetworkFilter)
	target := group.Target{Key: group.OrgKey, Network: inv.Networks[0], Device: inv.Devices[0], Item: "1"}
	batch := slices.Repeat([]group.Target{target}, job.Request.Batch.Size)

	var queries []url.Values
	for _, interval := range []time.Duration{max(job.Group.Floor, job.Every), 4 * time.Hour, 24 * time.Hour, 400 * 24 * time.Hour} {
		first := group.In{View: &group.View{Config: &cfg, Inventory: inv}, Target: target, Now: specNow, Interval: interval}
		inputs := []group.In{firstPoll(job, first)}
		for _, pause := range []time.Duration{interval, 1000 * interval} {
			last := first
			later := first
			last.Now = specNow.Add(-pause)
			later.Period = job.Request.Window.Period(momentOf(later), group.LastPoll{PollTime: momentOf(last)})
			inputs = append(inputs, later)
		}
		if job.Request.Params != nil {
			longAgo := first
			resumed := first
			out := group.NewOut("1", nil)
			longAgo.Now = specNow.AddDate(-3, 0, 0)
			page, _ := job.Decode(strings.NewReader("[]"), wire.Options{})
			page.Emit(longAgo, out)
			resumed.View = &group.View{Config: &cfg, Inventory: inv, Notes: func(name, _ string) (*group.StoredNote, bool) {
				if name != job.Name {
					return nil, false
				}
				return out.Note, true
			}}
			inputs = append(inputs, resumed)
		}
		for _, in := range inputs {
			_, raw, _ := strings.Cut(job.Request.URI(in, batch), "?")
			query, _ := url.ParseQuery(raw) // URI has just encoded it
			queries = append(queries, query)
		}
	}
	return queries
}

func (f specFindings) checkQuery(op specOperation, request group.Request, query url.Values) {
	declared := map[string]specParameter{}
	for _, p := range op.Parameters {
		if p.In != "query" {
			continue
		}
		name := p.Name
		if p.Schema.Type == "array" {
			name += "[]"
		}
		// Without perPage the pages are not the largest, nor counted in the cost.
		declared[name] = p
		if (p.Required || name == "perPage") && !query.Has(name) {
			f["?"+name] = "is not sent"
		}
	}
	for name, values := range query {
		p, ok := declared[name]
		if !ok {
			f["?"+name] = "is not a parameter"
			continue
		}
		if most, ok := specLimit(p.Schema.MaxItems, specMost, p.Description); ok && p.Schema.Type == "array" && float64(len(values)) > most {
			f["?"+name] = fmt.Sprintf("has %d values; the limit is %v", len(values), most)
		}
		for _, value := range values {
			if problem := p.check(value); problem != "" && name != request.Batch.Param {
				f["?"+name] = value + " " + problem
			}
		}
	}
	if query.Has("timespan") && (query.Has("t0") || query.Has("t1")) {
		f["?timespan"] = "may not be sent with t0 or t1"
	}
	if t0, err := time.Parse(time.RFC3339, query.Get("t0")); err == nil {
		t1, err := time.Parse(time.RFC3339, query.Get("t1"))
		if err != nil {
			t1 = specNow
		}
		if problem := declared["timespan"].check(fmt.Sprint(t1.Sub(t0).Seconds())); problem != "" {
			f["?t0"] = fmt.Sprintf("makes a window of %v, which %s", t1.Sub(t0), problem)
		}
	}
}

// Many limits are given only in prose.
var (
	specLeast    = regexp.MustCompile(`range is (\d+) -`)
	specMost     = regexp.MustCompile(`(?i)(?:range is \d+ -|maximum(?: is| of)?) (\d+)`)
	specChoices  = regexp.MustCompile(`valid \w+ are: ([\d, ]+)`)
	specLookback = regexp.MustCompile(`lookback period is (\d+) day`)
)

func specLimit(stated *float64, pattern *regexp.Regexp, prose string) (float64, bool) {
	if stated != nil {
		return *stated, true
	}
	m := pattern.FindStringSubmatch(prose)
	if m == nil {
		return 0, false
	}
	limit, err := strconv.ParseFloat(m[1], 64)
	return limit, err == nil
}

// check returns what is wrong with a value, or "".
func (p specParameter) check(value string) string {
	schema := &p.Schema
	if schema.Items != nil {
		schema = schema.Items
	}
	if len(schema.Enum) > 0 && !slices.ContainsFunc(schema.Enum, func(e any) bool { return fmt.Sprint(e) == value }) {
		return fmt.Sprint("is not one of ", schema.Enum)
	}
	if m := specChoices.FindStringSubmatch(p.Description); m != nil && !slices.Contains(strings.Split(m[1], ", "), value) {
		return "is not one of " + m[1]
	}
	switch {
	case p.Name == "t0" || p.Name == "t1":
		at, err := time.Parse(time.RFC3339, value)
		if err != nil || at.After(specNow) {
			return "is not a time in the past"
		}
		if days, ok := specLimit(nil, specLookback, p.Description); ok && specNow.Sub(at).Hours() >= 24*days {
			return fmt.Sprintf("is not within the last %v days", days)
		}
	case schema.Type == "boolean" && value != "true" && value != "false":
		return "is not a boolean"
	case schema.Type == "integer" || schema.Type == "number":
		n, err := strconv.ParseFloat(value, 64)
		if err != nil || schema.Type == "integer" && strings.Contains(value, ".") {
			return "is not of type " + schema.Type
		}
		if least, ok := specLimit(schema.Minimum, specLeast, p.Description); ok && n < least {
			return fmt.Sprint("is below ", least)
		}
		if most, ok := specLimit(schema.Maximum, specMost, p.Description); ok && n > most {
			return fmt.Sprint("is above ", most)
		}
	}
	return ""
}

// checkValue compares a Go type with the schema of what is decoded into it.
func (f specFindings) checkValue(where string, goType reflect.Type, schema *specSchema) {
	if schema == nil {
		f[where] = "is not in the spec"
		return
	}
	var accepts []string
	switch kind := goType.Kind(); {
	case kind == reflect.String || goType == reflect.TypeFor[wire.Num]():
		accepts = []string{"string", "integer", "number", "boolean"}
	case goType == reflect.TypeFor[wire.Time]():
		accepts = []string{"string", "integer", "number"}
	case reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()),
		reflect.PointerTo(goType).Implements(reflect.TypeFor[json.UnmarshalerFrom]()):
		return // it takes more than one shape
	case goType == reflect.TypeFor[struct{}]():
		return // it is only counted
	case kind == reflect.Pointer:
		f.checkValue(where, goType.Elem(), schema)
		return
	case kind == reflect.Slice:
		accepts = []string{"array"}
	case kind == reflect.Map || kind == reflect.Struct:
		accepts = []string{"object"}
	default:
		f[where] = fmt.Sprintf("is a %s, which cannot be unknown; use wire.Num", kind)
		return
	}
	switch {
	case !slices.Contains(accepts, schema.Type):
		f[where] = fmt.Sprintf("is of type %s in the spec, not %s", schema.Type, accepts[0])
	case schema.Type == "array":
		f.checkValue(where, goType.Elem(), schema.Items)
	case goType.Kind() == reflect.Map:
		for name, property := range schema.Properties {
			f.checkValue(where+"."+name, goType.Elem(), property)
		}
	case schema.Type == "object":
		f.checkFields(where, goType, schema)
	}
}

func (f specFindings) checkFields(where string, goType reflect.Type, schema *specSchema) {
	fold := strings.NewReplacer("_", "", "-", "") // as the decoder does
	for _, field := range reflect.VisibleFields(goType) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.Anonymous || !field.IsExported() || name == "-" {
			continue
		}
		name = strings.Trim(name, "'")
		if name == "" {
			name = field.Name
		}
		var property *specSchema
		for candidate, s := range schema.Properties {
			if strings.EqualFold(fold.Replace(candidate), fold.Replace(name)) {
				property = s
			}
		}
		f.checkValue(strings.TrimPrefix(where+"."+name, "."), field.Type, property)
	}
}
