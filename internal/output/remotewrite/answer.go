package remotewrite

import (
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"meraki-collector/internal/output"
)

// An answer is what came back for a request.
type answer struct {
	status     int // 0 if there was none
	text       string
	retryAfter time.Duration
	took       time.Duration

	fault    error // if there was none
	timedOut bool

	words string // of a failure: short, and free of secrets
}

// The protocol has no status for these, and each receiver uses another, so they are told by their words.
var (
	seriesLimitWords = regexp.MustCompile(`(?i)series[ _-](limit|quota)|max[_-](active[_-])?series|limit of \d+ (active )?series`)
	namedLimit       = regexp.MustCompile(`(?i)limit(?: of|, set to|:)? \(?(\d+)`)
	tooLargeWords    = regexp.MustCompile(`(?i)(message|request|body)[^.;]{0,40}(too large|larger than)|max-write-message-size`)
	// Thanos refuses every request, whole, while the tenant is over its series limit.
	wholeRefusalWords = regexp.MustCompile(`(?i)above active series limit`)
)

const settings = "MERAKI_EXPORTER_REMOTE_WRITE__"

// reply says what the answer means, and what to do about it.
func (a answer) reply(host string) output.Reply {
	outcome, advice := a.meaning()
	reply := output.Reply{Outcome: outcome, RetryAfter: a.retryAfter, Took: a.took}
	if outcome == output.Accepted {
		return reply
	}
	reply.Err = fmt.Errorf("remote write to %s failed (%s); %s", host, a.words, advice)
	if number := namedLimit.FindStringSubmatch(a.text); number != nil && outcome == output.SeriesLimit {
		reply.MostSeries, _ = strconv.Atoi(number[1]) // 0, for unknown, if it is absurd
	}
	return reply
}

func (a answer) meaning() (outcome output.Outcome, advice string) {
	const sendLess = "raise it, or send less; `meraki-collector plan` ranks the ways"
	overLimit := a.status == http.StatusBadRequest || a.status == http.StatusTooManyRequests
	switch {
	case a.status/100 == 2:
		return output.Accepted, ""
	case a.status == 0:
		return a.meaningOfFault()
	case overLimit && wholeRefusalWords.MatchString(a.text):
		return output.Throttled, "the receiver is over its series limit: " + sendLess
	case overLimit && seriesLimitWords.MatchString(a.text):
		return output.SeriesLimit, "the receiver is at its series limit: " + sendLess
	case a.status == http.StatusTooManyRequests:
		return output.Throttled, "the receiver is at its rate limit: " + sendLess
	case a.status == http.StatusRequestEntityTooLarge, a.status == http.StatusBadRequest && tooLargeWords.MatchString(a.text):
		return output.TooLarge, "even one sample is over the receiver's size limit; raise that"
	case a.status == http.StatusBadRequest, a.status == http.StatusConflict, a.status == http.StatusUnprocessableEntity:
		return output.Rejected, "the receiver will not take these samples"
	case a.status == http.StatusUnauthorized, a.status == http.StatusForbidden:
		return output.Misconfigured, "check the " + settings + "* credentials and tenant"
	case a.status >= 500, a.status == http.StatusRequestTimeout:
		return output.Unavailable, "the receiver, or a proxy in front of it, is down or overloaded"
	}
	return output.Misconfigured, "check " + settings + "URL, and that the receiver accepts remote write"
}

func (a answer) meaningOfFault() (outcome output.Outcome, advice string) {
	switch {
	case a.timedOut:
		return output.Unavailable, fmt.Sprintf("there was no answer in %s, so the receiver is slow, or a firewall drops the request; "+
			"for a slow one, raise %sTIMEOUT_SECONDS", a.took.Round(time.Second), settings)
	case errors.As(a.fault, new(*tls.CertificateVerificationError)):
		return output.Misconfigured, "if a private authority signed the receiver's certificate, set " + settings + "TLS_CA_FILE"
	case strings.Contains(a.fault.Error(), "remote error: tls:"): // crypto/tls does not export the type of an alert that it receives
		return output.Misconfigured, "the receiver may want a client certificate, or another one; see " + settings + "TLS_CERT"
	}
	return output.Unavailable, "check " + settings + "URL, and that the receiver is up"
}
