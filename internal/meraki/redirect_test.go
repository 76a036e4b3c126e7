package meraki

import (
	"errors"
	"net/http"
	"slices"
	"testing"

	"meraki-collector/internal/config"
)

// sharded redirects to a host, which answers only if it gets the key.
func sharded(host *string, there reply) reply {
	return func(r *http.Request) (*http.Response, error) {
		switch {
		case r.URL.Host != *host:
			return answer(308, "", "Location", "https://"+*host+r.URL.RequestURI())(r)
		case r.Header.Get("Authorization") != "Bearer "+testKey:
			return answer(401, "")(r)
		}
		return there(r)
	}
}

func TestEachRegionFollowsAndRemembersItsShard(t *testing.T) {
	for _, domain := range []string{"meraki.com", "meraki.ca", "meraki.cn", "meraki.in", "gov-meraki.com"} {
		api := "api." + domain
		host := "n42." + domain
		cfg, _, err := config.Load([]string{"MERAKI_EXPORTER_MERAKI__API_BASE_URL=https://" + api + "/api/v1"}, "", config.Known{})
		if err != nil {
			t.Fatal(err)
		}
		r := newRig(t, sharded(&host, answer(200, rows)), base(cfg.Meraki.BaseURL))
		r.wantRows("/things", "A")
		r.wantRows("/others", "A")
		r.wantHosts(api, host, host)

		host = "n43." + domain
		r.wantRows("/things", "A")
		r.wantRows("/things", "A")
		r.wantHosts("n42."+domain, host, host)
	}
}

func TestRedirectToAnotherPathIsNoShard(t *testing.T) {
	r := newRig(t, inTurn(answer(302, "", "Location", "https://"+shard+"/elsewhere"), answer(200, rows)))
	r.wantRows("/things", "A")
	r.wantRows("/things", "A")
	r.wantHosts(apiHost, shard, apiHost)
}

func TestFailingShardIsLookedUpAgain(t *testing.T) {
	for name, retired := range map[string]reply{"unreachable": fault(errors.New("no such host")), "530": answer(530, "")} {
		t.Run(name, func(t *testing.T) {
			host := shard
			r := newRig(t, reply(func(r *http.Request) (*http.Response, error) {
				if r.URL.Host == shard && host != shard {
					return retired(r)
				}
				return sharded(&host, answer(200, rows))(r)
			}))
			r.wantRows("/things", "A")
			host = "n43.meraki.com"
			r.wantRows("/things", "A")
			r.wantHosts(apiHost, shard, shard, apiHost, host)
			if retries := slices.DeleteFunc(r.attempts, func(a Attempt) bool { return a.RetryOf == nil }); len(retries) != 1 {
				t.Errorf("one retry was counted as %d", len(retries))
			}
		})
	}
}

func TestRedirectsDoNotUseUpRetries(t *testing.T) {
	host := shard
	r := newRig(t, sharded(&host, answer(503, "", "Retry-After", "1")), func(c *config.Config) { c.API.MaxRetries = 10 })
	_ = r.wantFailure(ServerError, "503")
}

func TestKeyStaysWithMeraki(t *testing.T) {
	for target, named := range map[string]string{
		"https://other.example/api/v1/things":                "https://other.example",
		"//other.example/api/v1/things":                      "https://other.example",
		"http://n42.meraki.com/api/v1/things":                "http://n42.meraki.com",
		"http://api.meraki.com/api/v1/things":                "http://api.meraki.com",
		"https://meraki.com.other.example/api/v1/things":     "meraki.com.other.example",
		"https://notmeraki.com/api/v1/things":                "notmeraki.com",
		"https://api.meraki.com@other.example/api/v1/things": "https://other.example",
		"https://" + testKey + ".example/api/v1/things":      "[redacted].example",
	} {
		t.Run(named, func(t *testing.T) {
			r := newRig(t, inTurn(answer(308, "", "Location", target), answer(200, rows, "Link", "<"+target+">; rel=next")))
			_ = r.wantFailure(Invalid, named)
			page := r.wantRows("/things", "A")
			if _, _, err := r.get(page.Next); AsError(err).Kind != Invalid {
				t.Errorf("following it as a page link: %v", err)
			}
			r.wantHosts(apiHost, apiHost)
		})
	}
}

func TestCustomBaseURLTrustsOnlyItself(t *testing.T) {
	for _, target := range []string{"https://" + apiHost, "http://127.0.0.1:2", "https://127.0.0.1:1"} {
		r := newRig(t, answer(308, "", "Location", target+"/api/v1/things"), base("http://127.0.0.1:1/api/v1"))
		_ = r.wantFailure(Invalid, target)
		r.wantHosts("127.0.0.1:1")
	}
}

func TestRedirectLoopEnds(t *testing.T) {
	r := newRig(t, answer(307, "", "Location", "/api/v1/things"))
	_ = r.wantFailure(Invalid, "too many redirects")
	if len(r.requests) != maxRedirects+1 {
		t.Errorf("%d requests", len(r.requests))
	}
}
