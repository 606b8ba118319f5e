package bootpath

import "testing"

func TestManifestsAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"Manifest-Version: 1.0\nPremain-Class: a.Agent\n",
		"Premain-Class: a.Agent",
		"premain-class: a.Agent  \r\n\r\n",
		"Premain-Class: a.A\r\n ge\r\n nt\r\nOther: x\r\n",
		"Other: x\rPremain-Class: a.Ag\r ent\r",
		"Premain-Class: a.Agent\n\nName: a/\nPremain-Class: of.a.Section\n",
	} {
		if got := parseManifest(text).Text("Premain-Class"); got != "a.Agent" {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
