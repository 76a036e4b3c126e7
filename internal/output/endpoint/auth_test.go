package endpoint

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"meraki-collector/internal/config/secret"
	"meraki-collector/internal/testing/testrig"
)

func basic(pair string) string { return "Basic " + base64.StdEncoding.EncodeToString([]byte(pair)) }

func TestCredentialsAreSentAndNeverShown(t *testing.T) {
	const hidden = "hunter/2"
	for name, c := range map[string]struct {
		credentials Credentials
		setting     string
		want        string
	}{
		"basic":              {Credentials{Password: secret.Literal(hidden)}, "USERNAME=me", basic("me:" + hidden)},
		"bearer":             {Credentials{BearerToken: secret.Literal(hidden)}, "JOB=job", "Bearer " + hidden},
		"in the URL":         {Credentials{}, "URL=https://me:hunter%2F2@receiver.example/write", basic("me:" + hidden)},
		"token as user":      {Credentials{}, "URL=https://hunter%2F2@receiver.example/write", basic(hidden + ":")},
		"in a header":        {Credentials{}, "HEADERS=x-api-key=hunter2", ""},
		"in a stored header": {Credentials{Headers: secret.Literal("Authorization=Token hunter2")}, "JOB=job", "Token hunter2"},
		"in the query":       {Credentials{}, "URL=https://receiver.example/write?token=hunter2", ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.credentials, c.setting, "TENANT=team-a")
			r.mustSend()
			if got := r.requests[0].Header; got.Get("Authorization") != c.want || got.Get("X-Scope-OrgID") != "team-a" {
				t.Errorf("headers: %v", got)
			}
			for _, status := range []int{0, 400, 401, 503} {
				r.answer = func(w http.ResponseWriter, got received) error {
					user, password, _ := got.BasicAuth()
					echo := fmt.Errorf("echo %s %s %s %s %s", got.URL, got.Header.Get("X-Api-Key"), got.Header.Get("Authorization"), user, password)
					if status == 0 {
						return echo
					}
					http.Error(w, echo.Error(), status)
					return nil
				}
				shown := r.mustFail("echo").Error()
				if strings.Contains(shown, "hunter") || c.want != "" && strings.Contains(shown, c.want) {
					t.Errorf("%d: %s", status, shown)
				}
			}
		})
	}
}

// awsAt is a made-up identity whose every service is at endpoint.
func awsAt(endpoint string) func(context.Context) (aws.Config, error) {
	return func(context.Context) (aws.Config, error) {
		return aws.Config{
			Region: testrig.Region, BaseEndpoint: &endpoint,
			Credentials: credentials.NewStaticCredentialsProvider(testrig.AccessKeyID, testrig.SecretAccessKey, sessionToken),
		}, nil
	}
}

// storedAs returns a parameter that has each of the values in turn, and then cannot be read.
func storedAs(t *testing.T, values ...string) *secret.Value {
	left := make(chan string, len(values))
	for _, value := range values {
		left <- value
	}
	close(left)
	ssm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if value, ok := <-left; ok {
			fmt.Fprintf(w, `{"Parameter":{"Value":%q}}`, value)
		} else {
			http.Error(w, `{"__type":"AccessDeniedException","message":"the role may not"}`, http.StatusBadRequest)
		}
	}))
	t.Cleanup(ssm.Close)
	return secret.Stored("arn:aws:ssm:us-east-1:123456789012:parameter/meraki/receiver", awsAt(ssm.URL))
}

func TestRejectedCredentialIsReadAgain(t *testing.T) {
	for want, r := range map[string]*rig{
		"Bearer new":    newRig(t, Credentials{BearerToken: storedAs(t, "old", "new")}),
		basic("me:new"): newRig(t, Credentials{Password: storedAs(t, "old", "new")}, "USERNAME=me"),
		"Token new":     newRig(t, Credentials{Headers: storedAs(t, "Authorization=Token old", "Authorization=Token new")}),
	} {
		r.answerInTurn("", 401, 204)
		r.mustSend()
		if got := r.requests[1].Header.Get("Authorization"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestExtraHeaders(t *testing.T) {
	r := newRig(t, Credentials{Headers: storedAs(t, "X-Api-Key=a=b")}, "HEADERS=THANOS-TENANT=campus")
	r.mustSend()
	if got := r.requests[0].Header; got.Get("Thanos-Tenant") != "campus" || got.Get("X-Api-Key") != "a=b" {
		t.Errorf("headers: %v", got)
	}
	r = newRig(t, Credentials{Headers: storedAs(t, "X-Api-Key: hunter2")})
	if err := r.mustFail("HEADERS_SECRET", "Name=value"); strings.Contains(err.Error(), "hunter2") {
		t.Error(err)
	}
}

func TestRejectedCredentialIsNotSentForEver(t *testing.T) {
	for requests, values := range map[int][]string{1: {"same", "same"}, 2: {"a", "b", "c", "d"}} {
		r := newRig(t, Credentials{BearerToken: storedAs(t, values...)})
		r.answerInTurn("", 401)
		_ = r.mustFail("HTTP 401")
		if len(r.requests) != requests {
			t.Errorf("%v: %d requests", values, len(r.requests))
		}
	}
}

func TestUnreadableCredentialNamesTheSettingAndTheCause(t *testing.T) {
	r := newRig(t, Credentials{BearerToken: storedAs(t)})
	err := r.mustFail("REMOTE_WRITE__BEARER_TOKEN_SECRET", "the role may not")
	if strings.Contains(err.Error(), "REMOTE_WRITE__URL") || len(r.requests) > 0 {
		t.Errorf("%d requests: %v", len(r.requests), err)
	}
}
