package tree_test

import (
	"encoding/binary"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/kaiware-bt/kaiware/tree"
)

const saveHeaderBytes = 14

// sealSave gives a payload the header of a model, with the right length and checksum.
func sealSave(model, payload []byte) []byte {
	data := binary.LittleEndian.AppendUint64(slices.Clone(model[:saveHeaderBytes-8]), uint64(len(payload)))
	data = append(data, payload...)
	return binary.LittleEndian.AppendUint32(data, crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

// splitSave returns the two parts of a save's payload.
func splitSave(data []byte) (outlines, body []byte) {
	payload := data[saveHeaderBytes : len(data)-4]
	trees, at := binary.Uvarint(payload)
	for range trees {
		length, n := binary.Uvarint(payload[at:])
		at += n + int(length)
	}
	return payload[:at], payload[at:]
}

// survive restores any data. That either changes nothing, or gives a system that
// can be ticked, saved, restored and closed.
func (s site) survive(form saveForm, data []byte, options ...tree.RestoreOption) {
	before := s.state()
	if err := form.restore(s, data, options...); err != nil {
		s.same(s.state(), before)
	} else {
		s.run(3, zooStep)
		for _, a := range s.agents {
			a.Resume()
		}
		s.run(8, zooStep)
		s.ok(s.restoreAll(s.saveAll(), zooGrafts))
	}
	s.closeClean()
}

func fuzzRestore(f *testing.F, form saveForm) {
	models := map[bool][]byte{false: readFixture(f, "v1/"+form.name+".save")} // by whether its version is the latest
	restored := emptyZoo(f, form, 0)
	restored.ok(form.restore(restored, models[false], zooGrafts))
	models[true] = form.save(restored)
	for _, isLatest := range []bool{false, true} {
		outlines, body := splitSave(models[isLatest])
		f.Add([]byte{}, body, false, isLatest)
		f.Add(outlines, body, false, isLatest)
		f.Add(outlines, body, true, isLatest)
	}
	_, unticked := splitSave(form.save(emptyZoo(f, form, 0)))
	f.Add([]byte{}, unticked, false, true)
	f.Fuzz(func(t *testing.T, outlines, body []byte, migrate, isLatest bool) {
		if len(outlines) < 16 { // with other outlines, little of a body is read
			outlines, _ = splitSave(models[isLatest])
		}
		options := []tree.RestoreOption{zooGrafts}
		if migrate {
			options = append(options, tree.Migrate())
		}
		s := emptyZoo(t, form, 0)
		s.run(1, zooStep)
		s.survive(form, sealSave(models[isLatest], slices.Concat(outlines, body)), options...)
	})
}

func FuzzRestore(f *testing.F)    { fuzzRestore(f, agentForm) }
func FuzzRestoreAll(f *testing.F) { fuzzRestore(f, systemForm) }

func TestRestoreSurvivesDamageThatTheChecksumMisses(t *testing.T) {
	model := readFixture(t, "v1/agent.save")
	outlines, body := splitSave(model)
	for i := range len(outlines) + len(body) {
		payload := slices.Concat(outlines, body)
		if payload[i]++; i >= len(outlines) {
			emptyZoo(t, agentForm, 0).survive(agentForm, sealSave(model, payload), zooGrafts)
		}
		emptyZoo(t, agentForm, 0).survive(agentForm, sealSave(model, payload), zooGrafts, tree.Migrate())
	}
}
