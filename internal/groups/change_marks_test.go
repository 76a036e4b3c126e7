package groups_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"meraki-collector/internal/group"
	"meraki-collector/internal/testing/ticktest"
)

// marked lists the targets that the last read of the change log marked.
func (b *jobBench) marked() string {
	log, _ := group.ChangesNote.Get(group.In{View: b.view}, group.OrgKey)
	var keys []string
	for _, target := range append(group.Org().Targets(b.view), group.Networks().Targets(b.view)...) {
		if log.LastChange(target).Equal(b.now) {
			keys = append(keys, target.Key)
		}
	}
	return strings.Join(keys, " ")
}

func TestChangeLogMarks(t *testing.T) {
	const all = "org N_1 N_2 N_3"
	api := func(method, path string) string {
		return `"networkId":null,"page":"via API","label":"` + method + " /api/v1" + path + `"`
	}
	for _, c := range []struct{ row, want string }{
		{`"networkId":"N_1"`, "N_1"},
		{`"networkId":"L_template"`, "org N_2"},
		{api("PUT", "/networks/N_3/wireless/ssids/0"), "N_3"},
		{api("PUT", "/networks/N_3?x=1"), "N_3"},
		{api("PUT", "/devices/MT-2"), "N_2"},
		{api("PUT", "/devices/NEW-1/switch/ports/1"), "org"},
		{api("PUT", "/organizations/1/configTemplates/L_77/switch/profiles/1/ports/2"), "org N_2"},

		{`"networkId":null,"page":"Organization settings","label":"Idle timeout"`, "org"},
		{api("PUT", "/organizations/1"), "org"},
		{api("PUT", "/organizations/1/loginSecurity"), "org"},
		{api("DELETE", "/organizations/1/admins/7"), "org"},
		{api("POST", "/organizations/1/networks"), "org"},
		{api("POST", "/organizations/1/devices/packetCapture/captures"), "org"},
		{api("POST", "/administered/identities/me/api/keys/generate"), "org"},

		{api("POST", "/organizations/1/switch/devices/clone"), all},
		{api("PUT", "/organizations/1/wireless/ssids/profiles/5"), all},
		{api("POST", "/organizations/1/actionBatches"), all},
		{api("POST", "/organizations/1/networks/combine"), all},
		{api("POST", "/organizations/1/devices/details/bulkUpdate"), all},
		{api("POST", "/organizations/1/smartPorts"), all}, // unknown, and not under "sm"
		{`"networkId":null,"page":"Policy objects","label":"Moved to /networks/N_1"`, all},
		{`"networkId":null`, all},
	} {
		b := newJobBench(t, "")
		b.pollOrg("change_log", `[{"ts":"`+b.ago(time.Minute)+`",`+c.row+`}]`)
		wantEqual(t, "marked by "+c.row, b.marked(), c.want)
	}
}

func TestASwitchCloneRenamesPortsAtOnce(t *testing.T) {
	const names = "/switch/ports/bySwitch"
	port := []string{"serial=QFMS-0000-0001", "port_name=Cloned"}
	rig := ticktest.New(t, "tiny", "COLLECTORS__ENABLED_COLLECTORS=device")
	rig.Ticks(10)
	rig.Answer(names, http.StatusOK, `[{"serial":"QFMS-0000-0001","ports":[{"portId":"1","name":"Cloned"}]}]`)
	rig.Answer("/configurationChanges", http.StatusOK,
		`[{"ts":"2030-01-01T00:09:30Z","networkId":null,"page":"via API","label":"POST /api/v1/organizations/123456/switch/devices/clone"}]`)
	rig.Ticks(7) // a read of the log, and a second read, as this answer has lost most ports
	rig.Want("meraki_ms_port_info", port, 1)
	rig.Ticks(6)
	rig.Forget()
	rig.Ticks(20)
	wantEqual(t, "later reads of the names", len(rig.Requests(names)), 0)
}
