<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4" main_tree_to_execute="Wanderer">
  <BehaviorTree ID="Wanderer">
    <!-- The reactive root asks Scared on every tick, so the cursor interrupts a walk or a rest. -->
    <ReactiveFallback>
      <Sequence>
        <Scared/>
        <Flee/>
      </Sequence>
      <Sequence>
        <Walk/>
        <Sit/>
        <RandomSleep msec="1500" variation_msec="1000"/>
      </Sequence>
    </ReactiveFallback>
  </BehaviorTree>
</root>
