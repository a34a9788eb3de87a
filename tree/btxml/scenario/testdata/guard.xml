<root BTCPP_format="4">
  <BehaviorTree ID="Guard">
    <Watch foe="{target}">
      <Priority>
        <Case if="alive(target) &amp;&amp; distance(target) &lt; 5"><Fight/></Case>
        <Sequence name="the round">
          <Find site="{site}"/>
          <Claim pool="sites" key="{site}"><Walk/></Claim>
          <WaitForEvent event="hit" into="{blow}"/>
          <WaitForEvent event="noise" into="{hp}"/>
          <Walk/>
        </Sequence>
      </Priority>
    </Watch>
  </BehaviorTree>
</root>
