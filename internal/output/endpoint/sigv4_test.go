package endpoint

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"meraki-collector/internal/testing/testrig"
)

const (
	sessionToken = "made-up-session-token"
	workspace    = "/workspaces/ws-1234/api/v1/remote_write"
)

var authorization = regexp.MustCompile(`^AWS4-HMAC-SHA256 Credential=(\w+)/(\S+), SignedHeaders=(\S+), Signature=(\w+)$`)

// verify checks a signature as AWS documents it, with none of the SDK's code.
func verify(r *http.Request, body []byte, region string) error {
	m := authorization.FindStringSubmatch(r.Header.Get("Authorization"))
	date := r.Header.Get("X-Amz-Date")
	day, _, _ := strings.Cut(date, "T")
	scope := day + "/" + region + "/aps/aws4_request"
	if m == nil || m[1] != testrig.AccessKeyID || m[2] != scope || r.Header.Get("X-Amz-Security-Token") != sessionToken {
		return fmt.Errorf("not signed for %s: %v", scope, r.Header)
	}
	signed := strings.Split(m[3], ";")
	headers := ""
	if !slices.IsSorted(signed) || !slices.Contains(signed, "host") || !slices.Contains(signed, "x-amz-date") {
		return fmt.Errorf("the signed headers are %v", signed)
	}
	for _, name := range signed {
		value := r.Header.Get(name)
		switch name {
		case "host":
			value = r.Host
		case "content-length":
			value = fmt.Sprint(r.ContentLength)
		}
		headers += name + ":" + value + "\n"
	}
	canonical := fmt.Sprintf("%s\n%s\n%s\n%s\n%s\n%x", r.Method, r.URL.EscapedPath(), r.URL.Query().Encode(), headers, m[3], sha256.Sum256(body))
	toSign := fmt.Sprintf("AWS4-HMAC-SHA256\n%s\n%s\n%x", date, scope, sha256.Sum256([]byte(canonical)))
	key := []byte("AWS4" + testrig.SecretAccessKey)
	for _, part := range append(strings.Split(scope, "/"), toSign) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(part))
		key = mac.Sum(nil)
	}
	if want := fmt.Sprintf("%x", key); m[4] != want {
		return fmt.Errorf("the signature is %s, want %s", m[4], want)
	}
	return nil
}

func TestManagedPrometheusIsSignedWithoutBeingAsked(t *testing.T) {
	for host, region := range map[string]string{
		"aps-workspaces.eu-west-1.amazonaws.com":                "eu-west-1",
		"APS-Workspaces.eu-west-1.amazonaws.com":                "eu-west-1",
		"aps-workspaces-fips.us-gov-west-1.amazonaws.com":       "us-gov-west-1",
		"aps-workspaces.us-east-2.api.aws":                      "us-east-2",
		"aps-workspaces.cn-north-1.amazonaws.com.cn":            "cn-north-1",
		"vpce-1a2b.aps-workspaces.us-west-2.vpce.amazonaws.com": "us-west-2",
		"aps-workspaces.eu-west-1.amazonaws.com.other.example":  "",
		"receiver.example":                                      "",
	} {
		r := newRig(t, Credentials{AWS: awsAt("")}, "URL=https://"+host+workspace)
		r.mustSend()
		got := r.requests[0]
		if region == "" {
			if got.Header.Get("Authorization")+got.Header.Get("X-Amz-Security-Token") != "" {
				t.Errorf("%s got AWS credentials", host)
			}
		} else if err := verify(got.Request, got.body, region); err != nil {
			t.Errorf("%s: %v", host, err)
		} else if verify(got.Request, got.body[1:], region) == nil {
			t.Errorf("%s: the signature does not cover the body", host)
		}
	}
}

func TestSignatureHoldsOnTheWire(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err == nil {
			err = verify(r, body, "ap-south-1")
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusForbidden)
		}
	}))
	defer server.Close()
	r := newRig(t, Credentials{AWS: awsAt(server.URL)}, "URL="+server.URL+workspace+"?b=2&a=1", "SIGV4_REGION=ap-south-1", "TENANT=team-a")
	r.transport = server.Client().Transport
	r.mustSend()
}
