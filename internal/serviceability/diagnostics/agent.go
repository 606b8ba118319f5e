package diagnostics

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tosvm/tosvm/internal/memory/alloc"
	"github.com/tosvm/tosvm/internal/runtime/java"
	"github.com/tosvm/tosvm/internal/runtime/objects"
	"github.com/tosvm/tosvm/internal/runtime/vm"
	"github.com/tosvm/tosvm/internal/startup/options"
)

// The JDK's management agent serves JMX, and does its own authentication. The VM only starts and stops it.

const agentPrefix = "com.sun.management."

// startAgentIfAsked goes by any of the agent's properties, as HotSpot does. The agent sees which mean something.
func (s *Service) startAgentIfAsked(t *vm.Thread) error {
	isOfAgent := func(p options.Property) bool { return strings.HasPrefix(p.Key, agentPrefix) }
	if !slices.ContainsFunc(s.config.Options.Properties, isOfAgent) {
		return nil
	}
	defer t.Release(t.Mark())
	_, err := callAgent(t, "startAgent", "()V")
	return err
}

func callAgent(t *vm.Thread, method, descriptor string, args ...java.Value) (java.Object, error) {
	if err := becomeJavaThread(t); err != nil {
		return java.Object{}, err
	}
	module, err := alloc.NewString(t, "jdk.management.agent")
	if err == nil {
		const load = "(Ljava/lang/String;)Ljava/lang/Module;"
		_, err = callJava(t, "jdk/internal/module/Modules", "loadModule", load, module.Value())
	}
	if err != nil {
		return java.Object{}, err
	}
	return callJava(t, "jdk/internal/agent/Agent", method, descriptor, args...)
}

func agentParameters() (parameters []Parameter) {
	const names = `config.file jmxremote.host jmxremote.port jmxremote.rmi.port jmxremote.ssl jmxremote.registry.ssl
		jmxremote.authenticate jmxremote.password.file jmxremote.access.file jmxremote.login.config
		jmxremote.ssl.enabled.cipher.suites jmxremote.ssl.enabled.protocols jmxremote.ssl.need.client.auth
		jmxremote.ssl.config.file jmxremote.autodiscovery
		jdp.port jdp.address jdp.source_addr jdp.ttl jdp.pause jdp.name`
	for name := range strings.FieldsSeq(names) {
		parameters = append(parameters, Parameter{Name: name, Kind: text, Help: "as -D" + agentPrefix + name})
	}
	return parameters
}

func (c call) startAgent() error {
	var settings []string
	for _, name := range slices.Sorted(maps.Keys(c.args)) {
		settings = append(settings, agentPrefix+name+"="+c.args[name])
	}
	joined, err := alloc.NewString(c.t, strings.Join(settings, ","))
	if err == nil {
		_, err = callAgent(c.t, "startRemoteManagementAgent", "(Ljava/lang/String;)V", joined.Value())
	}
	return err
}

func (c call) startLocalAgent() error {
	_, err := callAgent(c.t, "startLocalManagementAgent", "()V")
	return err
}

func (c call) stopAgent() error {
	_, err := callAgent(c.t, "stopRemoteManagementAgent", "()V")
	return err
}

func (c call) agentStatus() error {
	status, err := callAgent(c.t, "getManagementAgentStatus", "()Ljava/lang/String;")
	if err == nil {
		fmt.Fprintln(c.out, objects.String(c.t, status))
	}
	return err
}
