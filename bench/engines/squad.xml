<root BTCPP_format="4">
  <BehaviorTree ID="Member">
    <StateMachine>
      <State name="patrol" on="spotted -> fight">
        <SimpleParallel>
          <Graft slot="duty"/>
          <Sequence>
            <Work k="1" n="4"/>
            <When k="1" n="32"/>
            <Sequence _skipIf="threat > 0">
              <Script code="threat = 24"/>
              <SendEvent event="spotted" to="group"/>
            </Sequence>
          </Sequence>
        </SimpleParallel>
      </State>
      <State name="fight" on="cleared -> patrol">
        <KeepRunningUntilFailure>
          <Utility margin="0.1">
            <Scored score="under_fire ? 1 : 0">
              <Sequence>
                <Do k="4"/>
                <Work k="5" n="6"/>
              </Sequence>
            </Scored>
            <Scored score="0.5">
              <SubTree ID="Shoot" _while="!dazzled"/>
            </Scored>
          </Utility>
        </KeepRunningUntilFailure>
      </State>
    </StateMachine>
  </BehaviorTree>

  <BehaviorTree ID="Shoot">
    <Sequence>
      <Sequence _skipIf="ammo > 0">
        <Work k="2" n="8"/>
        <Script code="ammo := 3"/>
      </Sequence>
      <Repeat num_cycles="2">
        <Work k="3" n="3"/>
      </Repeat>
      <Script code="ammo -= 1; threat -= 1"/>
      <SendEvent event="cleared" to="group" _skipIf="threat > 0"/>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="Duty">
    <Repeat num_cycles="-1">
      <Sequence>
        <Do k="6"/>
        <Work k="7" n="20"/>
        <Work k="8" n="10"/>
      </Sequence>
    </Repeat>
  </BehaviorTree>
</root>
