package secret

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
)

const (
	secretARN    = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:key-AbCdEf"
	parameterARN = "arn:aws:ssm:ap-south-1:123456789012:parameter/meraki/key"
)

// store answers for both services on loopback.
type store struct {
	mu       sync.Mutex
	value    string
	denied   bool
	requests []string // operation, region, name
}

func (s *store) set(value string, denied bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.value = value
	s.denied = denied
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var in struct {
		SecretID, Name string
		WithDecryption bool
	}
	_ = json.NewDecoder(r.Body).Decode(&in)
	region := strings.Split(r.Header.Get("Authorization"), "/")[2]
	s.requests = append(s.requests, r.Header.Get("X-Amz-Target")+" "+region+" "+in.SecretID+in.Name)
	var out any
	switch {
	case s.denied:
		w.WriteHeader(http.StatusBadRequest)
		out = map[string]string{"__type": "AccessDeniedException"}
	case in.SecretID != "":
		out = map[string]string{"SecretString": s.value}
	case in.WithDecryption:
		out = map[string]any{"Parameter": map[string]string{"Value": s.value}}
	}
	_ = json.NewEncoder(w).Encode(out)
}

func stored(t *testing.T, reference, value string) (*Value, *store) {
	t.Helper()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	s := &store{value: value}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	return Stored(reference, func(context.Context) (aws.Config, error) {
		return aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", "")}, nil
	}), s
}

func wantValue(t *testing.T, v *Value, want string) {
	t.Helper()
	if got, err := v.Get(t.Context()); got != want || err != nil {
		t.Errorf("Get = %q, %v; want %q", got, err, want)
	}
}

func wantRefresh(t *testing.T, v *Value, rejected string, want bool) {
	t.Helper()
	if changed, err := v.Refresh(t.Context(), rejected); changed != want || err != nil {
		t.Errorf("Refresh(%q) = %t, %v; want %t", rejected, changed, err, want)
	}
}

func TestLiteral(t *testing.T) {
	v := Literal("hunter2")
	wantRefresh(t, v, "hunter2", false)
	wantValue(t, v, "hunter2")
	wantValue(t, Literal(""), "")
	if got := fmt.Sprintf("%#v", v); got != "[redacted]" {
		t.Errorf("printed as %s", got)
	}
}

func TestStoredIsReadOnceFromItsRegion(t *testing.T) {
	for reference, want := range map[string]string{
		secretARN:     "secretsmanager.GetSecretValue eu-west-1 ",
		parameterARN:  "AmazonSSM.GetParameter ap-south-1 ",
		"/meraki/key": "AmazonSSM.GetParameter us-east-1 ",
	} {
		v, s := stored(t, reference, " key\n")
		wantValue(t, v, "key")
		wantValue(t, v, "key")
		if len(s.requests) != 1 || s.requests[0] != want+reference {
			t.Errorf("%s: requests %q", reference, s.requests)
		}
	}
}

func TestJSONWithOneField(t *testing.T) {
	v, _ := stored(t, secretARN, `{"apiKey": "key"}`)
	wantValue(t, v, "key")
}

func TestUnusable(t *testing.T) {
	for _, tc := range []struct{ reference, value, want string }{
		{"hunter2", "key", "must be named by"},
		{secretARN, " \n", "no text"},
		{secretARN, `{"user":"u","password":"hunter2"}`, "2 fields"},
	} {
		v, _ := stored(t, tc.reference, tc.value)
		if _, err := v.Get(t.Context()); err == nil || !strings.Contains(err.Error(), tc.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no secret", err, tc.want)
		}
	}
}

func TestRotation(t *testing.T) {
	v, s := stored(t, secretARN, "old")
	wantValue(t, v, "old")
	wantRefresh(t, v, "old", false)
	s.set("new", false)
	wantRefresh(t, v, "old", true)
	wantRefresh(t, v, "old", true) // a latecomer needs no read
	wantValue(t, v, "new")
	if len(s.requests) != 3 {
		t.Errorf("%d reads, want 3", len(s.requests))
	}
}

func TestFailuresAreNotKept(t *testing.T) {
	v, s := stored(t, secretARN, "")
	s.set("", true)
	if _, err := v.Get(t.Context()); err == nil || !strings.Contains(err.Error(), "AccessDenied") || !strings.Contains(err.Error(), secretARN) {
		t.Errorf("got %v", err)
	}
	s.set("key", false)
	wantValue(t, v, "key")
	s.set("", true)
	if changed, err := v.Refresh(t.Context(), "key"); changed || err == nil {
		t.Errorf("Refresh = %t, %v", changed, err)
	}
	wantValue(t, v, "key")
}

// slow returns a value whose store takes a second to answer "key".
func slow(reads *int) *Value {
	v := Stored("/key", nil)
	v.fetch = func(ctx context.Context) (string, error) {
		*reads++
		select {
		case <-time.After(time.Second):
			return "key", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
	return v
}

func TestConcurrentCallersShareARead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var reads int
		v := slow(&reads)
		var wg sync.WaitGroup
		for range 20 {
			wg.Go(func() { wantValue(t, v, "key") })
		}
		wg.Wait()
		for range 20 {
			wg.Go(func() { wantRefresh(t, v, "key", false) })
		}
		wg.Wait()
		if reads != 2 {
			t.Errorf("%d reads, want 2", reads)
		}
	})
}

func TestADeadlineFailsOnlyItsCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		v := slow(new(int))
		var wg sync.WaitGroup
		// The first is reading when its time runs out, the second is waiting.
		for _, patience := range []time.Duration{500 * time.Millisecond, 100 * time.Millisecond} {
			wg.Go(func() {
				ctx, cancel := context.WithTimeout(t.Context(), patience)
				defer cancel()
				start := time.Now()
				if _, err := v.Get(ctx); !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != patience {
					t.Errorf("got %v after %v", err, time.Since(start))
				}
			})
			synctest.Wait()
		}
		wantValue(t, v, "key")
		wg.Wait()
	})
}
