<root BTCPP_format="4">
  <BehaviorTree ID="Plain">
    <AlwaysSuccess/>
  </BehaviorTree>
</root>
