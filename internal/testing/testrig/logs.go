package testrig

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
)

// LogReceiver is a log database that accepts OTLP.
type LogReceiver struct {
	*Server
	OTLPEndpoint string
}

// StartVictoriaLogs starts an empty VictoriaLogs.
func StartVictoriaLogs(t T) *LogReceiver {
	t.Helper()
	addr := freeAddrs(t, 1)[0]
	s := serve(t, addr, "/health", nil, Tool(t, "bin/victoria-logs"), "-httpListenAddr="+addr)
	return &LogReceiver{Server: s, OTLPEndpoint: s.URL + "/insert/opentelemetry"}
}

// Query returns the fields of each record that matches some LogsQL.
func (r *LogReceiver) Query(query string) ([]map[string]string, error) {
	flushed, err := http.Get(r.URL + "/internal/force_flush")
	if err != nil {
		return nil, err
	}
	flushed.Body.Close()
	response, err := http.PostForm(r.URL+"/select/logsql/query", url.Values{"query": {query}})
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("query %s: %s", query, response.Status)
	}
	var records []map[string]string
	for lines := json.NewDecoder(response.Body); lines.More(); {
		var record map[string]string
		if err := lines.Decode(&record); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}
