<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <include path="wolf_nodes.xml"/> <!-- for editors and bt check -->
  <BehaviorTree ID="Wolf">
    <Sniff every="200ms" range="300" prey="{prey}" gap="{gap}">
      <!-- The first true case runs, and interrupts any below it. -->
      <Priority>
        <!-- aborts="lower": once begun, a pounce goes on whatever the gap. -->
        <Case name="close" if="hunger >= 2 &amp;&amp; gap &lt; 95" aborts="lower">
          <Fallback>
            <Cooldown msec="3000">
              <Sequence name="pounce">
                <Pose as="pouncing"/>
                <Snarl range="110"/>
                <Timeout msec="650">
                  <Chase prey="{prey}" speed="180"/>
                </Timeout>
                <Eat prey="{prey}"/>
                <Pose as="eating"/>
                <Sleep msec="4000"/>
                <Script code="hunger = 0"/>
              </Sequence>
            </Cooldown>
            <Sequence name="pant">
              <Pose as="resting"/>
              <Sleep msec="1500"/>
            </Sequence>
          </Fallback>
        </Case>
        <Case name="scent" if="hunger >= 2 &amp;&amp; gap &lt; 300">
          <Sequence name="stalk">
            <Pose as="stalking"/>
            <Chase prey="{prey}" speed="45"/>
          </Sequence>
        </Case>
        <Sequence name="prowl">
          <Pose as="walking"/>
          <Wander range="600" speed="55"/>
          <Script code="hunger += 1"/>
        </Sequence>
      </Priority>
    </Sniff>
  </BehaviorTree>
</root>
