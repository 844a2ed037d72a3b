<?xml version="1.0" encoding="UTF-8"?>
<manifest xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:noNamespaceSchemaLocation="https://raw.githubusercontent.com/shopware/shopware/trunk/src/Core/Framework/App/Manifest/Schema/manifest-3.0.xsd">
    <meta>
        <name>%NAME%</name>
        <label>%LABEL% shopping assistant</label>
        <label lang="de-DE">%LABEL% Einkaufsberatung</label>
        <author>faden</author>
        <copyright>faden</copyright>
        <version>%VERSION%</version>
        <license>MIT</license>
    </meta>
    <setup>
        <registrationUrl>%URL%/shopware/register</registrationUrl>
        <secret>%SECRET%</secret>
    </setup>
    <admin>
        <module name="console" source="%URL%/shopware/admin" parent="sw-marketing" position="50">
            <label>%LABEL%</label>
        </module>
    </admin>
    <permissions>
        <read>product</read>
        <read>product_price</read>
        <read>product_visibility</read>
        <read>product_manufacturer</read>
        <read>product_media</read>
        <read>media</read>
        <read>category</read>
        <read>main_category</read>
        <read>property_group</read>
        <read>property_group_option</read>
        <read>tax</read>
        <read>currency</read>
        <read>language</read>
        <read>locale</read>
        <read>sales_channel</read>
        <read>sales_channel_domain</read>
        <read>order</read>
        <read>order_line_item</read>
        <read>order_customer</read>
        <read>promotion</read>
        <read>promotion_discount</read>
        <read>rule</read>
        <read>webhook</read>
        <create>promotion</create>
        <update>promotion</update>
        <create>promotion_discount</create>
        <update>promotion_discount</update>
        <create>promotion_sales_channel</create>
        <update>promotion_sales_channel</update>
        <create>promotion_discount_rule</create>
        <update>promotion_discount_rule</update>
        <create>promotion_cart_rule</create>
        <update>promotion_cart_rule</update>
        <create>promotion_persona_rule</create>
        <update>promotion_persona_rule</update>
        <create>rule</create>
        <update>rule</update>
        <create>rule_condition</create>
        <update>rule_condition</update>
    </permissions>
    <webhooks>
        <webhook name="product.written" event="product.written" url="%URL%/shopware/webhook"/>
        <webhook name="product.deleted" event="product.deleted" url="%URL%/shopware/webhook"/>
        <webhook name="product_price.written" event="product_price.written" url="%URL%/shopware/webhook"/>
        <webhook name="product_price.deleted" event="product_price.deleted" url="%URL%/shopware/webhook"/>
        <webhook name="checkout.order.placed" event="checkout.order.placed" url="%URL%/shopware/webhook"/>
        <webhook name="state_enter.order.state.cancelled" event="state_enter.order.state.cancelled" url="%URL%/shopware/webhook"/>
        <webhook name="order.written" event="order.written" onlyLiveVersion="true" url="%URL%/shopware/webhook"/>
        <webhook name="app.activated" event="app.activated" url="%URL%/shopware/webhook"/>
        <webhook name="app.deactivated" event="app.deactivated" url="%URL%/shopware/webhook"/>
        <webhook name="app.deleted" event="app.deleted" url="%URL%/shopware/webhook"/>
    </webhooks>
    <cookies>
        <cookie>
            <cookie>faden-memory</cookie>
            <snippet-name>faden.cookie.name</snippet-name>
            <snippet-description>faden.cookie.description</snippet-description>
            <value>1</value>
            <expiration>30</expiration>
        </cookie>
    </cookies>
</manifest>
