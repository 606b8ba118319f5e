package options

import (
	"path/filepath"
	"strconv"
)

// addAgent also resolves the module that every agent needs.
func (p *parser) addAgent(u use) {
	const addModules = "jdk.module.addmods."
	p.Agents = append(p.Agents, u.value)
	p.setProperty(addModules+strconv.Itoa(p.numbered[addModules]), "java.instrument")
	p.numbered[addModules]++
}

func (p *parser) appendToBootPath(u use) {
	p.BootPath = append(p.BootPath, filepath.SplitList(u.value)...)
}
