<?xml version="1.0" encoding="UTF-8"?>
<root BTCPP_format="4">
  <TreeNodesModel>
    <Decorator ID="Case">
      <input_port name="if" required="true">A script: the child runs while it is true.</input_port>
      <input_port name="aborts" type="AbortMode" default="both">What to interrupt when the answer changes. One of both, lower, none, self.</input_port>
      <MetadataFields><Metadata description="A branch of a Priority, which runs while its test is true."/></MetadataFields>
    </Decorator>
    <Decorator ID="Chance">
      <input_port name="probability" type="double" required="true">From 0 to 1.</input_port>
      <MetadataFields><Metadata description="Runs its child by chance, and otherwise fails."/></MetadataFields>
    </Decorator>
    <Action ID="Chase"/>
    <Decorator ID="Claim">
      <input_port name="pool" type="std::string" required="true">The name of the pool.</input_port>
      <input_port name="key">What to take a place of, such as a target. A pool whose keys are struct{} needs none.</input_port>
      <MetadataFields><Metadata description="Waits its turn for a place in a pool, and holds that while its child runs."/></MetadataFields>
    </Decorator>
    <Decorator ID="ClaimAny">
      <input_port name="pool" type="std::string" required="true">The name of the pool.</input_port>
      <input_port name="keys" required="true">The keys to try, in order: a {variable}, or a list such as a;b;c.</input_port>
      <output_port name="into" required="true">A variable that gets the key that was taken.</output_port>
      <MetadataFields><Metadata description="A TryClaim of the first key in a list that has a free place."/></MetadataFields>
    </Decorator>
    <Decorator ID="Cooldown">
      <input_port name="msec" type="std::chrono::milliseconds" required="true">How long to fail for after the child has run.</input_port>
      <input_port name="key" type="std::string">A name: all Cooldowns with it share one timer, which a script tests with ready(&#39;name&#39;).</input_port>
      <MetadataFields><Metadata description="After its child has run, fails for a time without running it."/></MetadataFields>
    </Decorator>
    <Condition ID="EventWithin">
      <input_port name="event" type="std::string" required="true">The name of the event.</input_port>
      <input_port name="msec" type="std::chrono::milliseconds" required="true">How long ago it may have come.</input_port>
      <output_port name="into">A variable that gets the payload of each arrival.</output_port>
      <MetadataFields><Metadata description="Succeeds if an event has arrived lately, and otherwise fails."/></MetadataFields>
    </Condition>
    <Decorator ID="ForEach">
      <input_port name="items" required="true">A {variable} that holds a slice, or a list such as 1;2;3.</input_port>
      <output_port name="into" required="true">A variable that gets each item in turn.</output_port>
      <MetadataFields><Metadata description="Runs its child for each item of a list, as a Sequence would. It fails as soon as the child does."/></MetadataFields>
    </Decorator>
    <Action ID="Graft">
      <input_port name="slot" type="std::string" required="true">The name by which the game puts a tree here.</input_port>
      <MetadataFields><Metadata description="Runs the tree that the game has put in a slot, and fails if there is none."/></MetadataFields>
    </Action>
    <Action ID="Kill"/>
    <Action ID="Log">
      <input_port name="message" type="std::string" required="true">What to write.</input_port>
      <input_port name="level" type="LogLevel" default="info">How much it matters. One of debug, error, info, warn.</input_port>
      <input_port name="values" type="std::string">Variables and sensors to write with it, as in: hp; target.</input_port>
      <MetadataFields><Metadata description="Writes a message to the game&#39;s log and to the agent&#39;s history, and succeeds."/></MetadataFields>
    </Action>
    <Action ID="PickPrey"/>
    <Control ID="Priority">
      <MetadataFields><Metadata description="Runs the first Case whose test is true, and changes over when the answers do. Its last child may be any node, for when none is true."/></MetadataFields>
    </Control>
    <Control ID="RandomFallback">
      <MetadataFields><Metadata description="A Fallback that tries its children in a random order."/></MetadataFields>
    </Control>
    <Control ID="RandomSequence">
      <MetadataFields><Metadata description="A Sequence that runs its children in a random order."/></MetadataFields>
    </Control>
    <Action ID="RandomSleep">
      <input_port name="msec" type="std::chrono::milliseconds" required="true">The mean length.</input_port>
      <input_port name="variation_msec" type="std::chrono::milliseconds" default="0">How much shorter or longer it may be.</input_port>
      <MetadataFields><Metadata description="Waits for a random time, and then succeeds."/></MetadataFields>
    </Action>
    <Decorator ID="Scored">
      <input_port name="score" required="true">A number or an expression: the highest runs.</input_port>
      <MetadataFields><Metadata description="A branch of a Utility, with its score."/></MetadataFields>
    </Decorator>
    <Action ID="SendEvent">
      <input_port name="event" type="std::string" required="true">The name of the event.</input_port>
      <input_port name="to" default="self">One of self, group, everyone, or a variable that holds an entity.</input_port>
      <input_port name="payload">What the event carries, if anything.</input_port>
      <MetadataFields><Metadata description="Sends an event, and succeeds."/></MetadataFields>
    </Action>
    <Decorator ID="Service">
      <input_port name="interval_msec" type="std::chrono::milliseconds" required="true">The time between calls; 0 is every tick.</input_port>
      <input_port name="code">A script to run while the child does.</input_port>
      <input_port name="call" type="std::string">A function of the game&#39;s to call, before any script.</input_port>
      <MetadataFields><Metadata description="Runs a script or a function as its child starts, and at intervals while that runs."/></MetadataFields>
    </Decorator>
    <Control ID="SimpleParallel">
      <input_port name="delayed" type="bool" default="false">Whether the second child may finish after the first has.</input_port>
      <MetadataFields><Metadata description="Runs its second child in the background, again and again, until its first has finished."/></MetadataFields>
    </Control>
    <Decorator ID="StaggeredService">
      <input_port name="interval_msec" type="std::chrono::milliseconds" required="true">The time between calls; 0 is every tick.</input_port>
      <input_port name="code">A script to run while the child does.</input_port>
      <input_port name="call" type="std::string">A function of the game&#39;s to call, before any script.</input_port>
      <output_port name="elapsed" type="std::chrono::milliseconds">A variable that gets the time since the last call, before this one.</output_port>
      <MetadataFields><Metadata description="A Service for crowds: each agent has its own phase, and the rate holds at any frame rate."/></MetadataFields>
    </Decorator>
    <Decorator ID="State">
      <input_port name="on" type="std::string">Events that lead out of this state, as in: alarm -&gt; flee; noise if payload &gt; 3 -&gt; search.</input_port>
      <input_port name="when" type="std::string">Scripts that lead out of this state once they are true, as in: hp &lt; 10 -&gt; flee; !awake -&gt; sleep.</input_port>
      <input_port name="on_success" type="std::string">The state to go to when the child of this state succeeds.</input_port>
      <input_port name="on_failure" type="std::string">The state to go to when the child of this state fails.</input_port>
      <MetadataFields><Metadata description="A state of a StateMachine, which goes by its name."/></MetadataFields>
    </Decorator>
    <Control ID="StateMachine">
      <input_port name="on" type="std::string">Events that lead out of any state, as in: alarm -&gt; flee; noise if payload &gt; 3 -&gt; search.</input_port>
      <input_port name="when" type="std::string">Scripts that lead out of any state once they are true, as in: hp &lt; 10 -&gt; flee; !awake -&gt; sleep.</input_port>
      <input_port name="on_success" type="std::string">The state to go to when the child of any state succeeds.</input_port>
      <input_port name="on_failure" type="std::string">The state to go to when the child of any state fails.</input_port>
      <input_port name="resume" type="bool">Whether a run begins in the state in which the last one was interrupted.</input_port>
      <output_port name="into" type="std::string">A variable that gets the name of the current state.</output_port>
      <MetadataFields><Metadata description="Runs one State at a time, at first the first. It ends when that state&#39;s child does, unless a transition says otherwise."/></MetadataFields>
    </Control>
    <Decorator ID="TryClaim">
      <input_port name="pool" type="std::string" required="true">The name of the pool.</input_port>
      <input_port name="key">What to take a place of, such as a target. A pool whose keys are struct{} needs none.</input_port>
      <MetadataFields><Metadata description="A Claim that fails at once if there is no free place."/></MetadataFields>
    </Decorator>
    <Decorator ID="Uninterruptible">
      <MetadataFields><Metadata description="Lets its child finish before a Priority, a Utility or a StateMachine moves on."/></MetadataFields>
    </Decorator>
    <Control ID="Utility">
      <input_port name="margin" type="double" default="0">By how much a score must beat the running child&#39;s.</input_port>
      <input_port name="interval_msec" type="std::chrono::milliseconds" default="0">The time between readings of the scores while a child runs; 0 is every tick.</input_port>
      <input_port name="retry_msec" type="std::chrono::milliseconds" default="0">How long a child that has failed cannot take over; 0 is a second, doubling.</input_port>
      <MetadataFields><Metadata description="Runs the child with the highest score, and changes over when another beats it or it fails."/></MetadataFields>
    </Control>
    <Action ID="WaitForEvent">
      <input_port name="event" type="std::string" required="true">The name of the event.</input_port>
      <output_port name="into">A variable that gets the payload of each arrival.</output_port>
      <input_port name="if">A script: an arrival counts only if it is true. The name payload is what the event carries.</input_port>
      <MetadataFields><Metadata description="Waits until an event arrives, and then succeeds."/></MetadataFields>
    </Action>
    <Action ID="WaitUntil">
      <input_port name="if" required="true">A script: the wait ends when it is true.</input_port>
      <MetadataFields><Metadata description="Waits until a script is true, and then succeeds."/></MetadataFields>
    </Action>
    <Decorator ID="Weighted">
      <input_port name="weight" required="true">A number or an expression. A child that is in no Weighted weighs 1.</input_port>
      <MetadataFields><Metadata description="A branch of a RandomFallback, which is tried first more often the more it weighs."/></MetadataFields>
    </Decorator>
  </TreeNodesModel>
  <Vocabulary>
    <Variable name="prey" type="Entity"/>
    <Pool name="hunters" type="Entity" list="[]storage.Entity" places="1"/>
    <Type name="[]storage.Entity" kind="slice" of="Entity"/>
  </Vocabulary>
</root>
