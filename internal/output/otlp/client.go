// Package otlp sends by OTLP/HTTP, in protobuf. A Client has the rules that every
// signal shares, and Metrics and Logs are the sinks that use one.
package otlp

import (
	"bytes"
	"context"
	"fmt"
	"mime"
	"net/http"
	"sync"

	"github.com/klauspost/compress/gzip"
	collector "go.opentelemetry.io/proto/slim/otlp/collector/metrics/v1"
	"google.golang.org/protobuf/proto"

	"meraki-collector/internal/output"
	"meraki-collector/internal/output/endpoint"
)

// Protocol is how messages speak of OTLP.
var Protocol = endpoint.Protocol{Name: "OTLP", Settings: "MERAKI_EXPORTER_OTLP__", URLSetting: "MERAKI_EXPORTER_OTLP__ENDPOINT"}

const (
	protobufType = "application/x-protobuf"
	// maxMessageBytes is New Relic's limit on a request, the lowest known.
	maxMessageBytes = 1_000_000
)

// A Client exports one signal to its URL.
type Client struct {
	Endpoint *endpoint.Client
	Gzip     bool
}

// Body makes a request's body from an encoded export request, of which it keeps no part. It returns false if that is too large.
func (c Client) Body(message []byte) (body []byte, fits bool) {
	switch {
	case len(message) > maxMessageBytes:
		return nil, false
	case c.Gzip:
		return compress(message), true
	}
	return bytes.Clone(message), true
}

// Export sends a body that has this many items, such as data points.
func (c Client) Export(ctx context.Context, body []byte, items int) output.Reply {
	answer := c.post(ctx, body)
	if answer.Succeeded() {
		return replyToSuccess(answer, items)
	}
	return replyToFailure(answer)
}

func (c Client) post(ctx context.Context, body []byte) endpoint.Answer {
	header := http.Header{"Content-Type": {protobufType}}
	if c.Gzip {
		header.Set("Content-Encoding", "gzip")
	}
	return c.Endpoint.Post(ctx, header, body)
}

var compressors = sync.Pool{New: func() any {
	w, _ := gzip.NewWriterLevel(nil, gzip.BestSpeed) // the level is valid
	return w
}}

func compress(message []byte) []byte {
	w := compressors.Get().(*gzip.Writer)
	defer compressors.Put(w)
	const usualRatio = 16
	body := bytes.NewBuffer(make([]byte, 0, len(message)/usualRatio))
	w.Reset(body)
	// Writing to memory cannot fail.
	_, _ = w.Write(message)
	_ = w.Close()
	return body.Bytes()
}

func mediaType(answer endpoint.Answer) string {
	name, _, _ := mime.ParseMediaType(answer.Header.Get("Content-Type")) // "" if there is none
	return name
}

// replyToSuccess reads the body of a 2xx, which can still reject some of the items.
func replyToSuccess(answer endpoint.Answer, items int) output.Reply {
	switch mediaType(answer) {
	case protobufType:
	case "text/html":
		return answer.ReplyAs(output.Misconfigured, "that is a web page, and not an OTLP receiver; check "+Protocol.URLSetting)
	default:
		return answer.Reply()
	}

	// Every signal's response has the same fields as this one.
	var response collector.ExportMetricsServiceResponse
	if err := proto.Unmarshal([]byte(answer.Text), &response); err != nil {
		return answer.ReplyAs(output.Rejected, "that is not an OTLP response, so what was stored is unknown")
	}
	partial := response.GetPartialSuccess()
	answer.Text = partial.GetErrorMessage()
	rejected := int(min(partial.GetRejectedDataPoints(), int64(items)))
	if rejected > 0 {
		reply := answer.ReplyAs(output.Rejected, fmt.Sprintf("the receiver rejected %d of %d", rejected, items))
		reply.Stored = items - rejected
		return reply
	}
	reply := answer.Reply()
	if answer.Text != "" {
		reply.Notice = "the OTLP receiver warns: " + answer.Excerpt(answer.Text)
	}
	return reply
}

// withStatusMessage replaces the body of a failure with the words in it.
func withStatusMessage(answer endpoint.Answer) endpoint.Answer {
	// The body is a google.rpc.Status, whose number and message are laid out as these are.
	var status collector.ExportMetricsPartialSuccess
	if mediaType(answer) == protobufType {
		if err := proto.Unmarshal([]byte(answer.Text), &status); err == nil {
			answer.Text = status.GetErrorMessage()
		}
	}
	return answer
}

func replyToFailure(answer endpoint.Answer) output.Reply {
	answer = withStatusMessage(answer)
	reply := answer.Reply()
	if reply.Outcome == output.Unavailable && !mayRetry(answer.Status) {
		return answer.ReplyAs(output.Rejected, "OTLP forbids sending these again; see the receiver's log")
	}
	return reply
}

// mayRetry reports whether OTLP allows a failed request to be made again. Unlike remote write, it does not after a 500.
func mayRetry(status int) bool {
	const noAnswer = 0
	switch status {
	case noAnswer, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return true
	}
	return false
}
