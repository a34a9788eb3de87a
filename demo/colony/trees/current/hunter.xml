<root BTCPP_format="4">
  <BehaviorTree ID="Hunter">
    <Priority>
      <Case if="alive(prey)">
        <Claim pool="hunters" key="{prey}">
          <Sequence>
            <Chase/>
            <Sleep name="aim" msec="1s"/>
            <Kill/>
          </Sequence>
        </Claim>
      </Case>
      <PickPrey/>
    </Priority>
  </BehaviorTree>
</root>
