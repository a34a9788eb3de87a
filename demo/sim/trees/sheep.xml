<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <include path="sheep_nodes.xml"/> <!-- for editors and bt check -->
  <BehaviorTree ID="Sheep">
    <!-- A tree that ends starts again, so after each meal, nap, walk or fright the sheep chooses anew. -->
    <StateMachine>
      <State name="calm" on="alarm -> afraid">
        <!-- With aborts="none" no case needs watching, so a sheep in a RandomSleep is not ticked at all. -->
        <Priority>
          <Case name="hungry" if="hunger >= 1" aborts="none">
            <Sequence name="graze">
              <Pose as="grazing"/>
              <RandomSleep msec="5000" variation_msec="3000"/>
              <Script code="hunger = 0"/>
              <Cooldown msec="30000" _skipIf="!can_breed">
                <GiveBirth/>
              </Cooldown>
            </Sequence>
          </Case>
          <Case name="tired" if="fatigue >= 4" aborts="none">
            <Sequence name="rest">
              <Pose as="resting"/>
              <RandomSleep msec="7000" variation_msec="3000"/>
              <Script code="fatigue = 0"/>
            </Sequence>
          </Case>
          <Sequence name="stroll">
            <Pose as="walking"/>
            <Wander around="{home}" range="210" speed="30"/>
            <Script code="hunger += 1; fatigue += 1"/>
          </Sequence>
        </Priority>
      </State>
      <State name="afraid">
        <Sequence name="bolt">
          <Pose as="startled"/>
          <RandomSleep msec="250" variation_msec="100"/>
          <Bleat range="70" within="240"/>
          <Pose as="fleeing"/>
          <Timeout msec="1200">
            <Flee speed="100"/>
          </Timeout>
        </Sequence>
      </State>
    </StateMachine>
  </BehaviorTree>
</root>
