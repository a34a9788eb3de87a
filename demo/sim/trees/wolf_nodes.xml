<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <TreeNodesModel>
    <Decorator ID="Case">
      <input_port name="if" required="true">A script: the child runs while it is true.</input_port>
      <input_port name="aborts" type="AbortMode" default="both">What to interrupt when the answer changes. One of both, lower, none, self.</input_port>
    </Decorator>
    <Decorator ID="Chance">
      <input_port name="probability" type="double" required="true">From 0 to 1.</input_port>
    </Decorator>
    <Action ID="Chase">
      <input_port name="prey" type="Entity" required="true"></input_port>
      <input_port name="speed" type="double" default="50"></input_port>
    </Action>
    <Decorator ID="Cooldown">
      <input_port name="msec" type="std::chrono::milliseconds" required="true">How long to fail for after the child has run.</input_port>
    </Decorator>
    <Action ID="Eat">
      <input_port name="prey" type="Entity" required="true"></input_port>
    </Action>
    <Condition ID="EventWithin">
      <input_port name="event" type="std::string" required="true">The name of the event.</input_port>
      <input_port name="msec" type="std::chrono::milliseconds" required="true">How long ago it may have come.</input_port>
      <output_port name="into">A variable that gets the payload of each arrival.</output_port>
    </Condition>
    <Action ID="Graft">
      <input_port name="slot" type="std::string" required="true">The name by which the game puts a tree here.</input_port>
    </Action>
    <Action ID="Pose">
      <input_port name="as" type="Activity" required="true">What the animal is seen doing from now on. One of eating, fleeing, grazing, pouncing, resting, stalking, startled, walking.</input_port>
    </Action>
    <Control ID="Priority"/>
    <Control ID="RandomFallback"/>
    <Control ID="RandomSequence"/>
    <Action ID="RandomSleep">
      <input_port name="msec" type="std::chrono::milliseconds" required="true">The mean length.</input_port>
      <input_port name="variation_msec" type="std::chrono::milliseconds" default="0">How much shorter or longer it may be.</input_port>
    </Action>
    <Decorator ID="Scored">
      <input_port name="score" required="true">A number or an expression: the highest runs.</input_port>
    </Decorator>
    <Action ID="SendEvent">
      <input_port name="event" type="std::string" required="true">The name of the event.</input_port>
      <input_port name="to" default="self">One of self, group, everyone, or a variable that holds an entity.</input_port>
      <input_port name="payload">What the event carries, if anything.</input_port>
    </Action>
    <Decorator ID="Service">
      <input_port name="interval_msec" type="std::chrono::milliseconds" required="true">The time between calls; 0 is every tick.</input_port>
      <input_port name="code" required="true">A script to run while the child does.</input_port>
    </Decorator>
    <Control ID="SimpleParallel">
      <input_port name="delayed" type="bool" default="false">Whether the second child may finish after the first has.</input_port>
    </Control>
    <Action ID="Snarl">
      <input_port name="range" type="double" default="110">How far the snarl carries.</input_port>
    </Action>
    <Decorator ID="Sniff">
      <input_port name="every" type="std::chrono::milliseconds" default="200ms"></input_port>
      <input_port name="range" type="double" default="300"></input_port>
      <output_port name="prey" type="Entity">The nearest sheep in range, if any.</output_port>
      <output_port name="gap" type="double">How far away that is, or infinity.</output_port>
    </Decorator>
    <Decorator ID="State">
      <input_port name="on" type="std::string">Transitions, as in: alarm -&gt; flee; bell -&gt; eat. A state goes by its instance name.</input_port>
    </Decorator>
    <Control ID="StateMachine"/>
    <Control ID="Utility">
      <input_port name="margin" type="double" default="0">By how much a score must beat the running child&#39;s.</input_port>
    </Control>
    <Action ID="WaitForEvent">
      <input_port name="event" type="std::string" required="true">The name of the event.</input_port>
      <output_port name="into">A variable that gets the payload of each arrival.</output_port>
    </Action>
    <Action ID="WaitUntil">
      <input_port name="if" required="true">A script: the wait ends when it is true.</input_port>
    </Action>
    <Action ID="Wander">
      <input_port name="around" type="math.Vec2">The middle of where to go; without it, where the animal is.</input_port>
      <input_port name="range" type="double" default="170"></input_port>
      <input_port name="speed" type="double" default="30">In units a second.</input_port>
    </Action>
    <Decorator ID="Weighted">
      <input_port name="weight" required="true">A number or an expression. A child that is in no Weighted weighs 1.</input_port>
    </Decorator>
  </TreeNodesModel>
</root>
